"""What a helpdesk must be able to do. The rules for using it are the same for all."""

import hmac
from collections.abc import Mapping
from email.utils import getaddresses
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from pydantic import SecretStr

from deskhand.contracts.text import clean
from deskhand.features.tickets.requests import NO_TEXT, NewTicket

MARK = "deskhand_delivery"
"""The hidden attribute in which each of our messages carries its delivery's id."""


class IncomingMessage(NamedTuple):
    """A customer's message."""

    id: str
    content: NewTicket


class HelpdeskEvent(NamedTuple):
    """What a helpdesk's call says about one conversation."""

    reference: str
    letter: IncomingMessage | None = None
    mark: str | None = None
    """It reports a message of ours."""
    person: str | None = None
    """Who has taken the conversation over."""
    attended: bool = False
    """It is in the people's queue, where Deskhand may have put it."""
    finished: bool = False


class ConversationSnapshot(NamedTuple):
    """A conversation as it is now."""

    reference: str
    person: str | None
    attended: bool
    finished: bool
    marks: frozenset[str]
    """Of those of our messages that can be seen."""
    whole: bool
    """All messages can be seen."""
    latest: str
    """The id of the latest message."""
    address: str | None = None
    """Where replies go, if the helpdesk must be told."""
    last_letter: str | None = None
    """The id of the customer's latest message, if it can be seen."""
    first_answered_at: int = 0
    """The Unix time at which a person first wrote to the customer, if not all can be seen."""


class TargetStatus(Enum):
    """Where a conversation should stand."""

    ASKED = auto()
    """The customer has been asked something."""
    ANSWERED = auto()
    WITH_PEOPLE = auto()
    CLOSED = auto()


class Connector(Protocol):
    """Calls to the helpdesk raise the exceptions of `api`."""

    name: str
    has_bot_queue: bool
    """Conversations are either the bot's or the people's, who can also give one back."""

    def is_genuine(self, headers: Mapping[str, str], body: bytes) -> bool: ...

    def read(self, body: bytes) -> HelpdeskEvent | None:
        """None if it is of no concern. Raises ValueError."""

    async def look(self, reference: str) -> ConversationSnapshot: ...

    async def reply(self, sight: ConversationSnapshot, text: str, mark: str) -> None:
        """The only call that reaches the customer."""

    async def note(self, sight: ConversationSnapshot, text: str, mark: str) -> None: ...

    async def settle(
        self, sight: ConversationSnapshot, stance: TargetStatus, draft: str | None = None
    ) -> None:
        """Safe to repeat. `draft` is offered for sending, if the helpdesk has a place for that."""


def is_signed(secret: SecretStr, algorithm: str, content: bytes, signature: str) -> bool:
    digest = hmac.new(secret.get_secret_value().encode(), content, algorithm).hexdigest()
    return hmac.compare_digest(f"{algorithm}={digest}".encode(), signature.encode())


def names_only(header: object, address: str | None) -> bool:
    """Whether a mail header such as From has this address, and no other."""
    if not (address and isinstance(header, str)):
        return False
    return [found.lower() for _, found in getaddresses([header])] == [address.lower()]


def letter(id: int, body: str | None, subject: str | None, **fields: Any) -> IncomingMessage:
    """A message is never refused for its length, or for having no text."""
    subject = str(clean((subject or "")[:2_000]))
    text = str(clean((body or "")[:300_000])) or ("" if subject else NO_TEXT)
    return IncomingMessage(str(id), NewTicket(body=text, subject=subject, **fields))
