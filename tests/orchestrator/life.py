"""Drives the state machine as the services would, with no I/O."""

from datetime import timedelta

from deskhand.contracts import payloads
from deskhand.contracts.facts import Reply
from deskhand.contracts.ids import new_id
from deskhand.contracts.ticket import TicketState
from deskhand.features.autonomy.state import AutonomyState
from deskhand.features.tickets.message_reading import parse_message
from deskhand.features.tickets.requests import NewMessage
from deskhand.infra.settings import Policy
from deskhand_orchestrator.machine.advance import advance
from deskhand_orchestrator.machine.conditions import Conditions
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from deskhand_orchestrator.policies.routing import Route
from tests.builders import NOON, TRACEPARENT, candidate, classified, drafted, envelope, found

ARTICLE = candidate()
DEFAULTS = {"autonomy": "threshold", "inspection_share": 0, "conversation": {"action_pause": 0}}

AUTOMATIC_REFUNDS = {"currency": "USD", "refund": {"automatic_up_to": 100}}


class Life:
    def __init__(
        self,
        body="Where is my parcel?",
        subject=None,
        routes=None,
        customer=None,
        id=None,
        settle=0,
        **policy,
    ):
        self.policy = Policy(**DEFAULTS | policy)
        self.autonomy_state = AutonomyState(self.policy.max_error)
        self.routes = {name: Route(name, (name,)) for name in self.policy.plan_catalog.steps}
        self.routes |= routes or {}
        self.now, self.published = NOON, []
        first = parse_message(NewMessage(body=body, settle=settle), subject, customer)
        self.first = envelope(first, conversation_id=id or new_id())
        self.ticket = TicketState.initial(self.first, self.first.payload, TRACEPARENT)
        self.apply(self.first)

    def apply(self, event, **conditions):
        self.ticket, messages = self.advanced(event, **conditions)
        self.published += messages
        return messages

    def advanced(self, event, **conditions):
        usual = (self.now, self.policy, self.routes, self.autonomy_state)
        return advance(self.ticket, event, Conditions(*usual, **conditions))

    def from_a_person(self, payload, **fields):
        fields = {"conversation_id": self.ticket.id, "timestamp": self.now, **fields}
        return envelope(payload, **fields)

    def write(self, body, **fields):
        return self.apply(self.message(body, **fields))

    def message(self, body, **fields):
        request = NewMessage(body=body, **fields)
        return self.from_a_person(parse_message(request, None, None, ticket=self.ticket))

    def rate(self, helpful):
        return self.from_a_person(payloads.CustomerRated(feedback={"helpful": helpful}))

    def take_over(self):
        return self.from_a_person(payloads.PersonTookOver(by="helpdesk"))

    def decision(self, text="By hand.", round=None, **fields):
        decided = payloads.ReviewerDecided(
            round=round or self.ticket.round,
            decision="edit" if text else "close",
            reply=text and Reply(text=text, citations=(), automatic=False),
            minor=False,
            intent=None,
        )
        return self.from_a_person(decided.model_copy(update=fields))

    def approval(self):
        draft = self.ticket.context.draft
        reply = Reply(text=draft.text, citations=draft.citations, automatic=False)
        return self.decision(decision="approve", reply=reply, act=draft.action and "perform")

    def task(self, agent):
        return next(m for m in reversed(self.published) if m.receivers == (agent,) and m.reply_by)

    def answer(self, agent, payload):
        return self.apply(self.task(agent).answer(payload, sender=agent, now=self.now))

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)
        return self.apply(DeadlineTick())

    def next_deadline(self):
        """Move on to it, and return how many seconds that took."""
        seconds = (self.ticket.due_at - self.now).total_seconds()
        self.wait(seconds)
        return seconds

    def gather(self, *, intent=None, article=ARTICLE, past=None, order=None):
        self.answer("intent", intent or classified())
        self.answer("knowledge", found(payloads.ArticlesFound, article))
        self.answer("history", found(payloads.SimilarFound, past))
        if "orders" in self.waiting_for:
            self.answer("orders", order or payloads.OrderFound())
        return self

    def run(self, *, language="en", **evidence):
        self.gather(**evidence)
        if "reply" in self.waiting_for:
            self.draft(language).answer("compliance", payloads.DraftAccepted())
        return self

    def draft(self, language="en"):
        task = self.task("reply").payload
        self.answer("reply", drafted(task.evidence.id, language, task.claim and task.claim.action))
        return self

    @property
    def waiting_for(self):
        return {task.agent for task in self.ticket.pending}

    @property
    def remedies(self):
        notes = (m.payload for m in self.published if isinstance(m.payload, payloads.StepRemedied))
        return [f"{note.cause} {note.remedy}" for note in notes]

    @property
    def sent(self):
        return [message.text for message in self.ticket.messages if message.author != "customer"]

    def all_published(self, kind):
        return [message.payload for message in self.published if isinstance(message.payload, kind)]

    @property
    def reason(self):
        return self.ticket.context.handoff and self.ticket.context.handoff.reason
