"""Whatever arrives, in whatever order and however often, the promises hold."""

from itertools import pairwise

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from deskhand.contracts import payloads
from deskhand.contracts.ticket import TicketState
from deskhand.services.orchestrator.machine import advance
from tests.builders import candidate, classified, drafted, found, wrote
from tests.orchestrator.life import Life

RIGHT_ANSWERS = {
    "intent": lambda n: classified(),
    "knowledge": lambda n: found(payloads.ArticlesFound, candidate(f"a{n}", 0.9 if n else 0.4)),
    "history": lambda n: found(payloads.SimilarFound, candidate("h", n / 9, source="history")),
    "reply": lambda n: drafted(f"a{n}"),
    "review": lambda n: payloads.ReviewQueued(),
}
WRONG_ANSWERS = [
    payloads.Failed(code="agent_error", detail="KeyError"),
    payloads.Failed(code="declined", detail="no"),
    payloads.CustomerRecalled(tickets=()),
]


class AnyOrder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.life = Life()
        self.delivered = [self.life.first]

    def deliver(self, event):
        life = self.life
        before, snapshot = life.ticket, life.ticket.model_dump_json()
        assert advance(before, event, life.now, life.policy) == advance(
            before, event, life.now, life.policy
        )
        life.apply(event)
        assert before.model_dump_json() == snapshot
        self.delivered.append(event)

    def tasks(self):
        return [message for message in self.life.said if message.reply_by]

    def answer(self, task, payload):
        self.deliver(task.answer(payload, sender=task.receivers[0], now=self.life.now))

    @precondition(lambda self: self.life.ticket.pending)
    @rule(variants=st.lists(st.integers(0, 9), min_size=1, max_size=4))
    def agents_answer(self, variants):
        for variant in variants:
            if pending := self.life.ticket.pending:
                agent = pending[variant % len(pending)].agent
                self.answer(self.life.task(agent), RIGHT_ANSWERS[agent](variant))

    @rule(data=st.data(), wrong=st.none() | st.sampled_from(WRONG_ANSWERS))
    def any_task_ever_sent_is_answered(self, data, wrong):
        task = data.draw(st.sampled_from(self.tasks()[::-1]))
        self.answer(task, wrong or RIGHT_ANSWERS[task.receivers[0]](5))

    @rule(data=st.data())
    def a_person_is_heard_again(self, data):
        event = data.draw(st.sampled_from([e for e in self.delivered if e.sender == "gateway"]))
        before = self.life.ticket
        assert self.life.apply(event) == []
        assert self.life.ticket == before

    @rule()
    def the_customer_writes(self):
        self.deliver(self.life.from_a_person(wrote("More")))

    @rule(text=st.sampled_from(["By hand.", None]), back=st.integers(0, 1))
    def a_reviewer_decides(self, text, back):
        self.deliver(self.life.decision(text, turn=max(1, self.life.ticket.turn - back)))

    @rule(seconds=st.sampled_from([1, 10, 200]))
    def time_passes(self, seconds):
        self.life.wait(seconds)

    @invariant()
    def it_is_at_rest_or_has_a_deadline(self):
        assert self.life.ticket.stage.at_rest or self.life.ticket.due_at

    @invariant()
    def no_message_is_answered_twice(self):
        authors = [message.author for message in self.life.ticket.messages]
        assert all("customer" in pair for pair in pairwise(authors))

    @invariant()
    def no_message_is_lost(self):
        written = sum(isinstance(e.payload, payloads.CustomerWrote) for e in self.delivered)
        assert sum(m.author == "customer" for m in self.life.ticket.messages) == written

    @invariant()
    def what_it_says_has_unique_ids_and_rising_times(self):
        said = self.life.said
        assert len({message.msg_id for message in said}) == len(said)
        assert all(first.timestamp < second.timestamp for first, second in pairwise(said))

    @invariant()
    def the_state_survives_storage(self):
        ticket = self.life.ticket
        assert TicketState.model_validate_json(ticket.model_dump_json()) == ticket

    def teardown(self):
        for _ in range(30):
            self.life.wait(200)
        assert self.life.ticket.stage.at_rest, "with every agent silent, it must still come to rest"


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(max_examples=100, stateful_step_count=30)
