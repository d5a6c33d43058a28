"""What outside systems are told about a ticket. Their programs rely on these shapes."""

from enum import StrEnum

from pydantic import AwareDatetime

from deskhand.contracts.after_sales import Effect
from deskhand.contracts.base import Contract
from deskhand.contracts.conversation import Feedback, Message
from deskhand.contracts.enums import Stage, Status
from deskhand.contracts.facts import Draft, Handoff, Intent


class EventType(StrEnum):
    CREATED = "ticket.created"
    CUSTOMER_WROTE = "ticket.customer_wrote"
    HANDED_OFF = "ticket.handed_off"
    REPLIED = "ticket.replied"
    RATED = "ticket.rated"
    TAKEN_OVER = "ticket.taken_over"
    CLOSED = "ticket.closed"


class EventData(Contract):
    """The ticket just after the event."""

    id: str
    status: Status
    stage: Stage
    turn: int
    round: int
    subject: str | None
    customer_id: str | None
    intent: Intent | None
    actions: tuple[Effect, ...]
    in_review: bool
    """A person has been asked, about this turn or an earlier one, and has not decided."""
    message: Message | None = None
    """What the customer wrote, or the reply."""
    handoff: Handoff | None = None
    draft: Draft | None = None
    feedback: Feedback | None = None
    by: str | None = None
    """The person who replied, closed the ticket or took it over."""


class TicketEvent(Contract):
    type: EventType
    timestamp: AwareDatetime
    data: EventData
