"""Tells a retry from a different request under the same idempotency key."""

from pydantic_core import to_json

from deskhand.contracts.enums import Cue
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import CustomerWrote
from deskhand.features.tickets.errors import KeyReused
from deskhand.features.tickets.intake import Receipt
from deskhand.features.tickets.lookup import TicketLookup
from deskhand.features.tickets.requests import NewMessage, NewTicket

_RAW_PREFIX = "raw:"
"""Version 0.1.0 stored no prefix, and a hash of the message as it had been read."""


def fingerprint(request: NewMessage, ticket_id: str | None) -> str:
    """Hash what was sent, and to which ticket. A field that is added later changes no hash."""
    fields = sorted(request.model_dump(exclude_defaults=True).items())
    return _RAW_PREFIX + derive_id(ticket_id, to_json(fields).decode())


async def check_is_retry(
    request: NewMessage, ticket_id: str | None, first: Receipt, lookup: TicketLookup
) -> None:
    """Raise KeyReused unless `request` is the one that got the `first` receipt."""
    if first.fingerprint.startswith(_RAW_PREFIX):
        is_same = first.fingerprint == fingerprint(request, ticket_id)
    else:
        is_same = await _matches_the_trail(request, ticket_id, first, lookup)
    if not is_same:
        raise KeyReused


async def _matches_the_trail(
    request: NewMessage, ticket_id: str | None, first: Receipt, lookup: TicketLookup
) -> bool:
    """Compare with the stored message, which has all of a request but its `format`."""
    written = {
        message.msg_id: message.payload
        for message in await lookup.trail(first.conversation_id)
        if isinstance(message.payload, CustomerWrote)
    }
    if (wrote := written.get(first.msg_id)) is None:
        return False
    opened = first.msg_id == next(iter(written))
    if isinstance(request, NewTicket):
        same_ticket = (request.subject, request.customer_id) == (wrote.subject, wrote.customer_id)
        same_call = opened and same_ticket
    else:
        same_call = not opened and ticket_id == first.conversation_id
    return (
        same_call
        and (request.body, request.settle) == (wrote.body, wrote.settle)
        and (Cue.AUTOMATIC in wrote.cues or not request.automatic)
    )
