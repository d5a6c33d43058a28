from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.controls import Rollout
from deskhand.contracts.envelope import SHADOWS
from deskhand.contracts.payloads import ArticlesFound, CustomerRecalled, RecallCustomer
from deskhand.features.controls.shadow_comparison import Observation, compare
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from deskhand_orchestrator.policies.routing import Route
from tests.builders import NOON, candidate, classified, found
from tests.orchestrator.life import Life
from tests.orchestrator.test_routing import beat, route


def newer(**options):
    old = beat("old-v2", **options)
    announcement = old.announcement.model_copy(update={"replaces": "old"})
    return old.model_copy(update={"announcement": announcement})


def rollout(phase, percent=0):
    return Rollout(agent="old-v2", replaces="old", phase=phase, percent=percent)


def test_a_candidate_gets_no_task_before_it_serves_not_even_as_a_fallback():
    for rollouts in ([], [rollout("idle")], [rollout("shadow")]):
        assert route(beat("old", fit=0.1), newer(), rollouts=rollouts).agents == ("old",)
        assert route(newer(), rollouts=rollouts).first is None


def test_in_full_it_comes_first_and_the_old_agent_stands_in_for_it():
    full = [rollout("full", 100)]
    for step in ({}, {"agent": "old"}):
        assert route(beat("old"), newer(), rollouts=full, step=step).agents == ("old-v2", "old")
        assert route(newer(), rollouts=full, step=step).first == "old-v2"
        assert route(beat("old"), newer(dead_for=1), rollouts=full, step=step).first == "old"


def test_it_takes_no_work_from_an_agent_that_it_does_not_replace():
    beats = beat("old", fit=0.1), beat("other"), newer()
    assert route(*beats, rollouts=[rollout("full", 100)]).first == "other"


@given(st.integers(1, 98))
def test_a_canary_takes_its_share_and_keeps_it_when_it_widens(percent):
    def taken(percent):
        both = route(beat("old"), newer(), rollouts=[rollout("canary", percent)])
        return {n for n in range(400) if both.for_ticket(str(n)).first == "old-v2"}

    assert abs(len(taken(percent)) / 4 - percent) < 7
    assert taken(percent) <= taken(percent + 1)


def test_nothing_that_a_shadow_says_or_causes_reaches_the_orchestrator():
    life = Life()
    life.answer("intent", classified())
    task = life.task("knowledge").model_copy(update={"receivers": ("new",), "shadow": True})
    question = RecallCustomer(customer_id="ann")
    asked = task.consult("history", question, sender="new", now=NOON, last=task)
    told = asked.answer(CustomerRecalled(tickets=()), sender="history", now=NOON)
    answer = task.answer(found(ArticlesFound, candidate()), sender="new", now=NOON, last=told)
    addresses = [message.addresses for message in (task, asked, told, answer)]
    assert addresses == [{"new"}, {"history"}, {"new"}, {SHADOWS}]


def test_a_rollback_drops_what_the_candidate_told_a_ticket_in_flight():
    def roll_back(life):
        life.routes["intent"] = Route("intent", ("intent",))
        return life.apply(DeadlineTick(), withdrawn={"v2"})

    for has_answered in (False, True):
        life = Life(routes={"intent": Route("v2", ("v2",))})
        if has_answered:
            life.answer("v2", classified("wrong"))
        roll_back(life)
        life.answer("v2", classified("wrong"))
        assert (life.waiting_for, life.ticket.context.intent) == ({"intent"}, None)
        assert life.run().ticket.context.reply.automatic
        assert "v2" not in life.ticket.context.answered.values()
        assert len({message.msg_id for message in life.published}) == len(life.published)
    assert roll_back(Life()) == []


def test_agreement_conflicts_errors_and_latency_are_counted_apart():
    outcomes = [  # of the old agent and of the candidate, with the candidate's confidence
        ("a", "a", 0.9),
        ("a", "b", 0.9),
        ("a", "b", 0.2),
        ("a", None, None),
    ]
    later, due = NOON + timedelta(seconds=2), NOON + timedelta(seconds=45)
    tasks = [Observation(str(n), "old-v2", "task", NOON, due) for n in range(5)]
    answers = [Observation("4", "old", "answer", NOON, gist="a")]
    for n, (old, new, confidence) in enumerate(outcomes):
        answers.append(Observation(str(n), "old", "answer", NOON, None, old, 0.9))
        answers.append(Observation(str(n), "old-v2", "answer", later, None, new, confidence))
    early = compare(rollout("shadow"), tasks, answers, later)
    assert (early.compared, early.agreement, early.conflicts) == (3, 0.3333, 1)
    assert (early.current.errors, early.candidate.errors, early.candidate.p95_seconds) == (0, 1, 2)
    assert compare(rollout("shadow"), tasks, answers, due + timedelta(1)).candidate.errors == 2
