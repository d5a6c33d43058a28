"""Settings under `helpdesks`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl, SecretStr

from deskhand.contracts.base import Contract, Name
from deskhand.infra.settings.retry_policy import RetryPolicy


def _fits_a_header(token: SecretStr) -> SecretStr:
    text = token.get_secret_value()
    if not (text and text.isascii() and text.isprintable() and " " not in text):
        raise ValueError("it must be ASCII, with no spaces or line breaks")
    return token


class HelpdeskAccount(Contract):
    """Deskhand's access to a helpdesk."""

    url: HttpUrl
    """The helpdesk's address."""
    token: Annotated[SecretStr, AfterValidator(_fits_a_header)]
    """Deskhand's access token."""
    secret: Annotated[SecretStr, Field(min_length=16)]
    """What the helpdesk signs its calls with: 16 characters or more."""


class ChatwootSettings(HelpdeskAccount):
    """Deskhand's access to Chatwoot."""

    account_id: Annotated[int, Field(ge=1)]
    """The number of your Chatwoot account."""
    trust_email: bool = False
    """In an e-mail inbox, take the address in `sender_header` as the customer's id."""
    sender_header: Literal["X-Original-From", "X-Original-Sender"] | None = None
    """The header that your mail server overwrites, in every mail, with the authenticated From."""
    settle: Annotated[float, Field(ge=0, le=30)] = 3
    """Seconds to wait for more of a chat message (debounce). Its fragments get one reply."""


class ZammadSettings(HelpdeskAccount):
    """Deskhand's access to Zammad."""

    customer_field: Name | None = None
    """The attribute of a Zammad user that is the customer's id in the shop."""
    handoff_group: str | None = None
    """The group that a ticket moves to when it needs a person."""
    shared_drafts: bool = True
    """Also offer the draft as the ticket's shared draft. One that a person saved is left
    alone."""
    close_answered: bool = True
    """Close a ticket after an answer. A follow-up, even thanks, reopens it."""


class HelpdeskSettings(RetryPolicy):
    """The helpdesks that Deskhand answers in."""

    chatwoot: ChatwootSettings | None = None
    """The connection to Chatwoot."""
    zammad: ZammadSettings | None = None
    """The connection to Zammad."""
    doubt_seconds: Annotated[float, Field(ge=0, le=3_600)] = 60
    """The longest that your helpdesk may work on a request before it stores the message."""

    @property
    def any(self) -> bool:
        return any(isinstance(value, HelpdeskAccount) for _, value in self)
