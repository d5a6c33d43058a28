"""A ticket's state. The orchestrator writes it; the other services may read it."""

from datetime import datetime
from typing import Self

from pydantic import AwareDatetime, BaseModel, ConfigDict

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import (
    INQUIRY_LIMIT,
    Arbitration,
    Candidate,
    Draft,
    Handoff,
    Hit,
    Inquiry,
    Intent,
    Reply,
)
from deskhand.contracts.model import Contract
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.vocabulary import Author, Stage, Status

SUMMARY_LENGTH = 140


class Message(Contract):
    """One entry in the conversation with the customer."""

    author: Author
    text: str
    citations: tuple[str, ...] = ()
    at: AwareDatetime


class PendingTask(Contract):
    """A task that has been sent and not yet answered."""

    id: str
    step: str
    agent: str
    attempt: int
    sent_at: AwareDatetime
    reply_by: AwareDatetime


class Proposal(Contract):
    agent: str
    candidate: Candidate


class Context(BaseModel):
    """The settled facts of one turn. Each field is written from one kind of answer."""

    model_config = ConfigDict(extra="forbid")

    language: str | None = None
    intent: Intent | None = None
    articles: tuple[Hit, ...] = ()
    similar: tuple[Hit, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    arbitration: Arbitration | None = None
    draft: Draft | None = None
    handoff: Handoff | None = None
    reply: Reply | None = None


class TicketState(BaseModel):
    """All that is known about a ticket. Each customer message starts a new turn."""

    model_config = ConfigDict(extra="forbid")

    id: str
    subject: str | None
    customer_id: str | None
    traceparent: str
    """The parent of later spans, which keeps a ticket's whole life in one trace."""
    updated_at: AwareDatetime
    context: Context
    status: Status = Status.OPEN
    stage: Stage = Stage.RECEIVED
    turn: int = 0
    messages: tuple[Message, ...] = ()
    heard: tuple[str, ...] = ()
    """Ids of the customer messages and review decisions that have been dealt with."""
    pending: tuple[PendingTask, ...] = ()
    done: tuple[str, ...] = ()
    """The steps of the plan that have ended in this turn."""
    in_review_since: AwareDatetime | None = None
    """Set from the moment a person is asked until one decides, across turns."""

    @classmethod
    def blank(cls, envelope: Envelope, wrote: CustomerWrote, traceparent: str) -> Self:
        """The ticket before it has heard its first message."""
        return cls(
            id=envelope.conversation_id,
            subject=wrote.subject,
            customer_id=wrote.customer_id,
            traceparent=traceparent,
            updated_at=envelope.timestamp,
            context=Context(),
        )

    def fork(self) -> Self:
        """A copy that can be changed without changing this one."""
        return self.model_copy(update={"context": self.context.model_copy()})

    def begin_turn(self, envelope: Envelope, wrote: CustomerWrote) -> None:
        """Add a customer's message, and drop the work that was done without it."""
        message = Message(author=Author.CUSTOMER, text=wrote.body, at=envelope.timestamp)
        settled = self.messages[: len(self.messages) - len(self.unanswered)]
        self.messages = (*settled, *sorted((*self.unanswered, message), key=lambda m: m.at))
        self.heard += (envelope.msg_id,)
        self.turn += 1
        self.status, self.stage = Status.OPEN, Stage.RECEIVED
        self.context, self.pending, self.done = Context(), (), ()

    @property
    def unanswered(self) -> tuple[Message, ...]:
        """The customer's messages since the last reply."""
        start = len(self.messages)
        while start and self.messages[start - 1].author is Author.CUSTOMER:
            start -= 1
        return self.messages[start:]

    @property
    def inquiry(self) -> Inquiry:
        """The unanswered messages, each cut to its share of the limit.

        The subject is left out once there has been a reply: it describes the first question.
        """
        unanswered = self.unanswered
        texts = [message.text for message in unanswered]
        if self.subject and len(unanswered) == len(self.messages):
            texts.insert(0, self.subject)
        share = INQUIRY_LIMIT // len(texts) - 1
        text = "\n".join(text[:share] for text in texts)
        return Inquiry(text=text, customer_id=self.customer_id)

    @property
    def opening(self) -> str:
        """The subject and the first message."""
        return "\n".join(filter(None, (self.subject, self.messages[0].text)))

    @property
    def summary(self) -> str:
        return summarise(self.subject, self.messages[0].text)

    @property
    def due_at(self) -> datetime | None:
        """The earliest deadline among the pending tasks."""
        return min((task.reply_by for task in self.pending), default=None)


def summarise(subject: str | None, body: str) -> str:
    """One line that stands for a ticket in a list."""
    line = " ".join((subject or body)[: 4 * SUMMARY_LENGTH].split())
    return line if len(line) <= SUMMARY_LENGTH else line[: SUMMARY_LENGTH - 1] + "…"
