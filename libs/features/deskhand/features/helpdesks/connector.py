"""The interface of a helpdesk connector, and what all connectors share."""

import hmac
from collections.abc import Mapping
from email.utils import getaddresses
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from pydantic import SecretStr

from deskhand.contracts.text import clean
from deskhand.features.tickets.requests import NO_TEXT, NewTicket

DELIVERY_ID_ATTRIBUTE = "deskhand_delivery"
"""The hidden attribute in which each of our messages carries its delivery's id."""


class IncomingMessage(NamedTuple):
    """A customer's message."""

    id: str
    content: NewTicket


class HelpdeskEvent(NamedTuple):
    """What a helpdesk's call says about one conversation."""

    reference: str
    incoming: IncomingMessage | None = None
    delivery_id: str | None = None
    """It reports a message of ours."""
    person: str | None = None
    """Who has taken the conversation over."""
    in_human_queue: bool = False
    """It is in the people's queue, where Deskhand may have put it."""
    finished: bool = False


class ConversationSnapshot(NamedTuple):
    """A conversation as it is now."""

    reference: str
    person: str | None
    in_human_queue: bool
    finished: bool
    delivery_ids: frozenset[str]
    """Of those of our messages that can be seen."""
    whole: bool
    """All messages can be seen."""
    latest: str
    """The id of the latest message."""
    address: str | None = None
    """Where replies go, if the helpdesk must be told."""
    last_incoming: str | None = None
    """The id of the customer's latest message, if it can be seen."""
    first_answered_at: int = 0
    """The Unix time at which a person first wrote to the customer, if not all can be seen."""


class TargetStatus(Enum):
    """The status that a conversation should have."""

    ASKED = auto()
    """The customer has been asked something."""
    ANSWERED = auto()
    WITH_PEOPLE = auto()
    CLOSED = auto()


class Connector(Protocol):
    """Reads a helpdesk's webhooks, and calls its API."""

    name: str
    has_bot_queue: bool
    """Conversations are either the bot's or the people's, who can also give one back."""

    def has_valid_signature(self, headers: Mapping[str, str], body: bytes) -> bool: ...

    def parse_event(self, body: bytes) -> HelpdeskEvent | None:
        """Return the event in a webhook's body, or None if it is irrelevant. Raises ValueError."""

    async def fetch(self, reference: str) -> ConversationSnapshot: ...

    async def reply(self, snapshot: ConversationSnapshot, text: str, delivery_id: str) -> None:
        """Send `text` to the customer. No other call reaches them."""

    async def note(self, snapshot: ConversationSnapshot, text: str, delivery_id: str) -> None: ...

    async def set_status(
        self, snapshot: ConversationSnapshot, target: TargetStatus, draft: str | None = None
    ) -> None:
        """Set the conversation's status, and offer `draft` if the helpdesk can. Safe to repeat."""


def is_signed(secret: SecretStr, algorithm: str, content: bytes, signature: str) -> bool:
    digest = hmac.new(secret.get_secret_value().encode(), content, algorithm).hexdigest()
    return hmac.compare_digest(f"{algorithm}={digest}".encode(), signature.encode())


def names_only(header: object, address: str | None) -> bool:
    """Return whether a mail header such as From has this address, and no other."""
    if not (address and isinstance(header, str)):
        return False
    return [found.lower() for _, found in getaddresses([header])] == [address.lower()]


def incoming_message(
    id: int, body: str | None, subject: str | None, **fields: Any
) -> IncomingMessage:
    """Build a customer's message. It is never refused for its length, or for having no text."""
    subject = str(clean((subject or "")[:2_000]))
    text = str(clean((body or "")[:300_000])) or ("" if subject else NO_TEXT)
    return IncomingMessage(str(id), NewTicket(body=text, subject=subject, **fields))
