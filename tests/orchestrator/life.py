"""Drives the state machine as the services would, with no I/O."""

from datetime import timedelta

from deskhand.contracts import payloads
from deskhand.contracts.facts import Reply
from deskhand.contracts.ticket import TicketState
from deskhand.services.orchestrator.machine import Overdue, advance
from deskhand.services.orchestrator.roster import Staff
from deskhand.settings import Policy
from tests.builders import NOON, TRACEPARENT, candidate, classified, drafted, envelope, found, wrote

ARTICLE = candidate()


class Life:
    def __init__(self, body="Where is my parcel?", subject=None, roster=None, **policy):
        self.policy = Policy(**{"autonomy": "threshold", **policy})
        self.roster = {step.name: Staff(step.name, (step.name,)) for step in self.policy.plan}
        self.roster |= roster or {}
        self.now, self.said = NOON, []
        self.first = envelope(wrote(body, subject))
        self.ticket = TicketState.blank(self.first, self.first.payload, TRACEPARENT)
        self.apply(self.first)

    def apply(self, event):
        self.ticket, messages = advance(self.ticket, event, self.now, self.policy, self.roster)
        self.said += messages
        return messages

    def from_a_person(self, payload, **fields):
        fields = {"conversation_id": self.ticket.id, "timestamp": self.now, **fields}
        return envelope(payload, **fields)

    def write(self, body):
        return self.apply(self.from_a_person(wrote(body)))

    def decision(self, text="By hand.", turn=None):
        decided = payloads.ReviewerDecided(
            round=turn or self.ticket.turn,
            decision="edit" if text else "close",
            reply=text and Reply(text=text, citations=(), automatic=False),
            minor=False,
            intent=None,
        )
        return self.from_a_person(decided)

    def task(self, agent):
        return next(m for m in reversed(self.said) if m.receivers == (agent,) and m.reply_by)

    def answer(self, agent, payload):
        return self.apply(self.task(agent).answer(payload, sender=agent, now=self.now))

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)
        return self.apply(Overdue())

    def next_deadline(self):
        """Move on to it, and return how many seconds that took."""
        seconds = (self.ticket.due_at - self.now).total_seconds()
        self.wait(seconds)
        return seconds

    def gather(self, *, intent=None, article=ARTICLE, past=None):
        self.answer("intent", intent or classified())
        self.answer("knowledge", found(payloads.ArticlesFound, article))
        self.answer("history", found(payloads.SimilarFound, past))
        return self

    def run(self, *, language="en", **evidence):
        self.gather(**evidence)
        if "reply" in self.waiting_for:
            self.answer("reply", drafted(self.task("reply").payload.evidence.id, language))
        return self

    @property
    def waiting_for(self):
        return {task.agent for task in self.ticket.pending}

    @property
    def remedies(self):
        notes = (m.payload for m in self.said if isinstance(m.payload, payloads.StepRemedied))
        return [f"{note.cause} {note.remedy}" for note in notes]

    @property
    def reason(self):
        return self.ticket.context.handoff and self.ticket.context.handoff.reason
