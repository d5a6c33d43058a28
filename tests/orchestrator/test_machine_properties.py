"""Whatever arrives, in whatever order and however often, the promises hold."""

from datetime import timedelta
from itertools import pairwise

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from deskhand.contracts import payloads
from deskhand.contracts.after_sales import OrderQuestion
from deskhand.contracts.ticket import TicketState
from deskhand_orchestrator.machine.compaction import MAX_MESSAGES
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from deskhand_orchestrator.policies.routing import Route
from tests.builders import (
    candidate,
    claimed,
    classified,
    drafted,
    found,
    order,
    refund,
    settled,
)
from tests.orchestrator.life import AUTOMATIC_REFUNDS, Life

REFUND = refund(order())
REJECTED = payloads.DraftRejected(reasons=("No.",))
WHICH = payloads.OrderFound(
    question=OrderQuestion(text="Which?", options=("A", "B"), language="en")
)
RIGHT_ANSWERS = {
    "intent": lambda n: classified(),
    "knowledge": lambda n: found(payloads.ArticlesFound, candidate(f"a{n}", 0.9 if n else 0.4)),
    "history": lambda n: found(payloads.SimilarFound, candidate("h", n / 9, source="history")),
    "orders": lambda n: [payloads.OrderFound(), WHICH, claimed(), claimed()][n % 4],
    "reply": lambda n: drafted(f"a{n}", action=REFUND if n % 3 else None),
    "compliance": lambda n: payloads.DraftAccepted() if n % 5 < 4 else REJECTED,
    "effects": lambda n: settled(["done", "pending", "refused", "unknown"][n % 4]),
    "review": lambda n: payloads.ReviewQueued(),
}
WRONG_ANSWERS = [
    payloads.Failed(code="agent_error", detail="KeyError"),
    payloads.Failed(code="declined", detail="no"),
    payloads.Failed(code="hop_limit", detail="loop"),
    payloads.IntentProposed(intent=classified("other", 1).intent),
    payloads.CustomerRecalled(tickets=()),
    drafted(),
]

MESSAGES = [
    "More",
    "How do I pay?",
    "Still broken",
    "A human, please",
    "Thanks",
    "Yes",
    "Auto-reply: away",
]
PAUSE = 5

STAGES = ["received", "intent_classified", "evidence_gathered", "plan_generated"]
STAGES += ["compliance_checked", "needs_human", "waiting_customer", "completed"]


def right_answer(agent, variant):
    return RIGHT_ANSWERS[agent.removesuffix("-spare")](variant)


class AnyOrder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.life = Life(
            id="a" * 32,
            customer="ann",
            after_sales=AUTOMATIC_REFUNDS,
            inspection_share=0.5,
            conversation={"action_pause": PAUSE},
        )
        self.delivered = [self.life.first]
        self.progress = (1, 0)

    def deliver(self, event):
        life = self.life
        before, snapshot = life.ticket, life.ticket.to_json()
        assert life.advanced(event) == life.advanced(event)
        life.apply(event)
        if life.ticket.sent_since(before):
            assert not life.ticket.taken_over_by
            asked = {cue for message in before.latest for cue in message.cues}
            assert not (life.ticket.context.reply.automatic and "wants_person" in asked)
        assert before.to_json() == snapshot
        self.delivered.append(event)

    def conversation(self):
        first, *last = self.life.ticket.messages
        records = self.life.all_published(payloads.ConversationCompacted)
        return [first, *(message for record in records for message in record.messages), *last]

    def held(self):
        return self.life.ticket.action_wait and self.life.ticket.action_wait.held

    def tasks(self):
        return [message for message in self.life.published if message.reply_by]

    def answer(self, task, payload):
        self.deliver(task.answer(payload, sender=task.receivers[0], now=self.life.now))

    @initialize(start=st.sampled_from(["new", "answered", "offered", "pausing", "acting"]))
    def begin_also_where_chance_seldom_leads(self, start):
        life = self.life
        if start != "new":
            life.run(order=None if start == "answered" else claimed())
        if start in ("pausing", "acting"):
            self.deliver(life.message("Yes"))
        if start == "acting":
            life.next_deadline()

    @precondition(lambda self: self.life.ticket.pending)
    @rule(variants=st.lists(st.integers(0, 9), min_size=1, max_size=9))
    def agents_answer(self, variants):
        for variant in variants:
            if agents := [task.agent for task in self.life.ticket.pending if task.agent]:
                agent = agents[variant % len(agents)]
                self.answer(self.life.task(agent), right_answer(agent, variant))

    @rule(data=st.data(), wrong=st.none() | st.sampled_from(WRONG_ANSWERS))
    def any_task_ever_sent_is_answered(self, data, wrong):
        task = data.draw(st.sampled_from(self.tasks()[::-1]))
        self.answer(task, wrong or right_answer(task.receivers[0], 5))

    @rule(data=st.data())
    def a_person_is_heard_again(self, data):
        event = data.draw(st.sampled_from([e for e in self.delivered if e.sender == "gateway"]))
        before = self.life.ticket
        assert self.life.apply(event) == []
        assert self.life.ticket == before

    @rule(text=st.sampled_from(MESSAGES), settle=st.sampled_from([0, 0, 3]))
    def the_customer_writes(self, text, settle):
        self.deliver(self.life.message(text, settle=settle))

    @precondition(lambda self: self.life.ticket.sent and not self.life.ticket.earlier)
    @rule(text=st.sampled_from(MESSAGES))
    def the_customer_goes_on_and_on(self, text):
        for _ in range(MAX_MESSAGES):
            self.deliver(self.life.message(text))

    @rule(helpful=st.booleans())
    def the_customer_rates(self, helpful):
        self.deliver(self.life.rate(helpful))

    @precondition(lambda self: self.life.ticket.turn > 2 or self.life.ticket.action_wait)
    @rule()
    def a_person_takes_over(self):
        self.deliver(self.life.take_over())

    @rule()
    def a_reviewer_asks(self):
        self.deliver(self.life.decision("Which one?", decision="ask"))

    @rule(text=st.sampled_from(["By hand.", None]), back=st.integers(0, 1))
    def a_reviewer_decides(self, text, back):
        self.deliver(self.life.decision(text, round=max(1, self.life.ticket.round - back)))

    @precondition(lambda self: self.life.reason and self.life.ticket.context.draft)
    @rule()
    def a_reviewer_approves(self):
        self.deliver(self.life.approval())

    @rule(data=st.data(), step=st.sampled_from(["intent", "knowledge", "history", "reply"]))
    def agents_come_and_go(self, data, step):
        spare = f"{step}-spare"
        staffs = [
            Route(),
            Route(restarting=True),
            Route(step, (step, spare)),
            Route(spare, (spare,)),
        ]
        self.life.routes[step] = data.draw(st.sampled_from(staffs))

    @rule()
    def the_process_restarts(self):
        self.life.apply(DeadlineTick(lost_before=self.life.now + timedelta(seconds=1)))

    @rule(seconds=st.sampled_from([1, 10, 50, 200]))
    def time_passes(self, seconds):
        self.life.wait(seconds)

    @invariant()
    def it_is_at_rest_or_has_a_deadline(self):
        assert self.life.ticket.stage.at_rest or self.life.ticket.due_at

    @invariant()
    def no_message_is_answered_twice(self):
        authors = [message.author for message in self.conversation()]
        assert all("customer" in pair for pair in pairwise(authors))

    @invariant()
    def it_only_moves_forward_within_a_turn(self):
        stage = self.life.ticket.stage.replace("acting", "needs_human")  # these two can alternate
        progress = (self.life.ticket.turn, STAGES.index(stage))
        assert progress >= self.progress
        self.progress = progress

    @invariant()
    def a_draft_with_an_action_is_sent_only_once_that_is_confirmed(self):
        draft, reply = self.life.ticket.context.draft, self.life.ticket.context.reply
        if (
            draft
            and draft.action
            and reply
            and reply.citations
            and reply.text.startswith(draft.text)
        ):
            assert settled("done") in [event.payload for event in self.delivered]

    @invariant()
    def nothing_is_done_without_a_reviewer_or_a_yes_to_that_very_action(self):
        held = self.held()
        if held and held.approved_at is None:
            spoken = (message for message in self.conversation() if not message.aside)
            assert (held.action, "Yes") in [(a.offer, b.text) for a, b in pairwise(spoken)]

    @invariant()
    def a_refund_is_announced_once_at_most_and_only_if_it_was_made(self):
        told = sum("We have refunded" in message.text for message in self.conversation())
        assert told <= len(self.life.ticket.done_actions)

    @invariant()
    def an_action_under_way_is_never_forgotten(self):
        ticket = self.life.ticket
        if any(effect.state == "pending" for effect in ticket.effects):
            assert ticket.action_wait
            assert not ticket.stage.at_rest

    @invariant()
    def no_message_is_lost(self):
        written = [e.payload for e in self.delivered if e.payload.kind == "customer_wrote"]
        kept = [message for message in self.conversation() if message.author == "customer"]
        assert [m.text for m in kept if "automatic" not in m.cues] == [
            wrote.body for wrote in written if "automatic" not in wrote.cues
        ]

    @invariant()
    def the_state_stays_small(self):
        assert len(self.life.ticket.messages) <= MAX_MESSAGES + 1

    @invariant()
    def nothing_is_done_unreviewed_without_a_pause(self):
        ticket, held = self.life.ticket, self.held()
        if held and held.approved_at is None and held.turn == ticket.turn:
            yes = next(message for message in reversed(self.conversation()) if not message.aside)
            assert self.life.now >= yes.at + timedelta(seconds=PAUSE)

    @invariant()
    def an_answer_is_complained_of_once_and_never_as_evidence_for_a_proof(self):
        scored = [
            s for s in self.life.all_published(payloads.DraftScored) if s.verdict.complaint_about
        ]
        assert len({entry.sample for entry in scored}) == len(scored)
        assert not any(entry.verdict.method or entry.verdict.drawn for entry in scored)

    @invariant()
    def what_it_says_has_unique_ids_and_rising_times(self):
        published = self.life.published
        assert len({message.msg_id for message in published}) == len(published)
        assert all(first.timestamp < second.timestamp for first, second in pairwise(published))

    @invariant()
    def the_state_survives_storage(self):
        ticket = self.life.ticket
        assert TicketState.from_json(ticket.to_json()) == ticket

    def teardown(self):
        self.life.wait(self.life.policy.budget + 2 * PAUSE)
        assert self.life.ticket.stage.at_rest, (
            "with every agent silent, it must rest within its budget"
        )


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(max_examples=100, stateful_step_count=30)
