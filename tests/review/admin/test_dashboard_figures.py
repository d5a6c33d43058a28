"""What the dashboard counts, with no I/O."""

from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.contracts import payloads
from deskhand.contracts.conversation import Feedback
from deskhand.contracts.documents import Expectation
from deskhand.contracts.ticket import TicketState
from deskhand.features.dashboard.measures import TicketOutcome, band, percentile
from deskhand_orchestrator.change import Change
from deskhand_orchestrator.projections.dashboard_totals import tally
from deskhand_review.admin import charts
from deskhand_review.admin.dashboard_figures import Figures, Period, time_series
from tests.builders import NOON, candidate, claimed, settled
from tests.orchestrator.life import Life


class Counted(Life):
    def __init__(self, *, trial=False, **policy):
        self.changes: list[Change] = []
        self.trial = trial
        super().__init__(**policy)

    def apply(self, event):
        self.ticket.expect = Expectation() if self.trial else None
        before: TicketState = self.ticket
        published = super().apply(event)
        self.changes.append(Change(before, None, self.ticket, published))
        return published

    def do(self, *deeds):
        for deed in deeds:
            DEEDS[deed](self)
        return self

    def hear(self, payload):
        self.apply(self.from_a_person(payload))

    def work(self, confidence):
        if "intent" in self.waiting_for:
            self.run(article=candidate(f"article-{self.ticket.turn}", confidence))

    @property
    def figures(self):
        amounts = Counter()
        for (_, measure), amount in tally(self.changes).items():
            amounts[measure] += amount
        return Figures(amounts)

    @property
    def outcomes(self):
        return {o: count for o in TicketOutcome if (count := self.figures.count(o))}


def rated(helpful):
    return payloads.CustomerRated(feedback=Feedback(helpful=helpful))


DEEDS = {
    "sure": lambda life: life.work(0.9),
    "unsure": lambda life: life.work(0.4),
    "approve": lambda life: life.ticket.context.draft and life.apply(life.approval()),
    "rewrite": lambda life: life.apply(life.decision()),
    "close": lambda life: life.apply(life.decision(None)),
    "write": lambda life: life.write("And my other parcel?"),
    "thank": lambda life: life.write("Thanks!"),
    "like": lambda life: life.hear(rated(True)),
    "dislike": lambda life: life.hear(rated(False)),
    "take over": lambda life: life.hear(payloads.PersonTookOver(by="zammad")),
    "an hour": lambda life: life.wait(3600),
}


@pytest.mark.parametrize(
    ("deeds", "outcome", "alone"),
    [
        (["sure"], TicketOutcome.SILENT, 1),
        (["sure", "thank"], TicketOutcome.CONFIRMED, 1),
        (["sure", "like"], TicketOutcome.CONFIRMED, 1),
        (["sure", "like", "dislike"], TicketOutcome.UNHELPFUL, 1),
        (["unsure"], TicketOutcome.WAITING, 0),
        (["unsure", "approve"], TicketOutcome.APPROVED, 0),
        (["unsure", "approve", "dislike"], TicketOutcome.UNHELPFUL, 0),
        (["unsure", "rewrite"], TicketOutcome.REWRITTEN, 0),
        (["unsure", "close"], TicketOutcome.UNANSWERED, 0),
        (["unsure", "take over"], TicketOutcome.UNANSWERED, 0),
        (["sure", "thank", "write", "unsure"], TicketOutcome.WAITING, 0),
    ],
)
def test_a_ticket_counts_under_its_latest_outcome(deeds, outcome, alone):
    life = Counted().do(*deeds)
    assert (life.outcomes, life.figures.alone) == ({outcome: 1}, alone)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(list(DEEDS)), max_size=12))
def test_whatever_happens_a_ticket_counts_once_in_the_hour_it_was_opened(deeds):
    life = Counted().do(*deeds)
    stage, amounts = life.ticket.stage, tally(life.changes)
    counted = [
        (hour, n) for (hour, name), n in amounts.items() if name in list(TicketOutcome) and n
    ]
    assert counted == ([(NOON, 1)] if stage.at_rest else [])
    assert life.figures.amounts["backlog"] == (stage == "needs_human")


def test_work_in_flight_and_trials_count_for_nothing():
    assert not tally(Counted().gather().changes)
    trial = Counted(trial=True).do("unsure")
    assert (trial.ticket.stage, tally(trial.changes)) == ("completed", Counter())


def test_the_response_time_ends_at_the_hand_off_and_the_cost_includes_the_review():
    life = Counted(customer="ann", cost={"person_per_hour": 36})
    life.wait(2)
    life.run(order=claimed()).wait(3600)
    life.apply(life.approval())
    life.answer("effects", settled("done"))
    assert life.outcomes == {TicketOutcome.APPROVED: 1}
    assert life.figures.p95 == pytest.approx(2, rel=0.19)
    assert life.figures.handoffs == [("needs_approval", 1)]
    paid = Counted(cost={"person_per_hour": 36}).do("unsure")
    paid.apply(paid.decision(seconds=50))
    assert paid.figures.cost == 0.5


@settings(max_examples=40)
@given(st.lists(st.floats(0.001, 86_400), min_size=1, max_size=50))
def test_a_percentile_is_within_a_band_of_the_true_one(seconds):
    true = sorted(seconds)[-(len(seconds) // 20) - 1]
    assert percentile(Counter(map(band, seconds)), 0.95) == pytest.approx(true, rel=0.19)


def test_silence_is_no_success_and_earlier_backlogs_follow_from_the_present_one():
    starts = Period.WEEK.starts(NOON)
    assert (len(starts), starts[-1]) == (7, NOON - timedelta(hours=12))
    totals = {
        starts[4]: Counter(confirmed=1, approved=1, silent=2, waiting=9, backlog=9),
        starts[6]: Counter(unhelpful=4, backlog=-2),
    }
    week = time_series(starts, totals, backlog=10)
    assert (week.whole.success, week.whole.silent) == (0.25, 0.25)
    assert week.of("success") == [None, None, None, None, 0.5, None, 0]
    assert week.backlog == [3, 3, 3, 3, 12, 12, 10]


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 10**7), min_size=3, max_size=3), min_size=1, max_size=9))
def test_bars_stay_inside_the_plot(stacks):
    axis = charts.Axis.reaching(map(sum, stacks), least_step=1)
    for bar in charts.bars(stacks, axis):
        assert 0 <= bar.y <= bar.y + bar.height <= 100.01
        assert 0 <= bar.x < bar.x + bar.width <= 100


def test_a_line_breaks_where_nothing_was_measured():
    assert charts.line([1, 0.5, None, 0], charts.SHARES) == "M12.50 0.0L37.50 50.0M87.50 100.0"
