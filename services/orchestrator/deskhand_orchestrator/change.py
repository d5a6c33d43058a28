"""What one event did to one ticket."""

from typing import NamedTuple

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ticket import TicketState


class Change(NamedTuple):
    """A ticket before and after one event, with the messages that the event caused."""

    before: TicketState
    event: Envelope | None
    """None if it was the passing of time."""
    after: TicketState
    messages: list[Envelope]
