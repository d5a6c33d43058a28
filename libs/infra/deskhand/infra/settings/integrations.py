"""Where events and replies are sent."""

import base64
import binascii
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl, SecretStr

from deskhand.contracts.base import Contract, Name
from deskhand.contracts.events import EventType

SHORTEST_KEY = 24


def _signing_key(secret: SecretStr) -> SecretStr:
    try:
        key = base64.b64decode(secret.get_secret_value().removeprefix("whsec_"), validate=True)
    except binascii.Error, ValueError:
        key = b""
    if len(key) < SHORTEST_KEY:
        raise ValueError(
            f"it must be {SHORTEST_KEY} or more random bytes in base64. "
            "Make one with: echo whsec_$(openssl rand -base64 32)"
        )
    return secret


def _fits_a_header(token: SecretStr) -> SecretStr:
    text = token.get_secret_value()
    if not (text and text.isascii() and text.isprintable() and " " not in text):
        raise ValueError("it must be ASCII, with no spaces or line breaks")
    return token


SigningKey = Annotated[SecretStr, AfterValidator(_signing_key)]


class RetryPolicy(Contract):
    timeout: Annotated[float, Field(gt=0, le=60)] = 10
    """Seconds for one call."""
    first_pause: Annotated[float, Field(gt=0, le=3_600)] = 1
    """Seconds before the second attempt. Each later pause is twice as long, up to an hour."""
    give_up_hours: Annotated[float, Field(ge=0, le=168)] = 24
    """A delivery that fails when its event is older than this is not tried again."""


class WebhookEndpoint(Contract):
    url: HttpUrl
    """Where events are posted. Redirects are not followed."""
    secret: SigningKey
    """The signing key: 24 or more random bytes in base64."""
    previous_secret: SigningKey | None = None
    """A second signing key, used while you change the receiver's secret."""
    events: Annotated[frozenset[EventType], Field(min_length=1)] = frozenset(EventType)
    """The events to send."""


class WebhookSettings(RetryPolicy):
    endpoints: dict[Name, WebhookEndpoint] = Field(default_factory=dict)
    """The receivers, each under a name of your choice."""
    keep_days: Annotated[float, Field(gt=0, le=365)] = 7
    """Days after which a delivery is deleted, whatever its state. It holds for helpdesks too."""

    @property
    def destinations(self) -> dict[str, WebhookEndpoint]:
        """The endpoints, by their names in the delivery log."""
        return {f"webhook:{name}": endpoint for name, endpoint in self.endpoints.items()}


class HelpdeskAccount(Contract):
    """Deskhand's access to a helpdesk."""

    url: HttpUrl
    """The helpdesk's address."""
    token: Annotated[SecretStr, AfterValidator(_fits_a_header)]
    """Deskhand's access token."""
    secret: Annotated[SecretStr, Field(min_length=16)]
    """What the helpdesk signs its calls with: 16 characters or more."""


class ChatwootSettings(HelpdeskAccount):
    account_id: Annotated[int, Field(ge=1)]
    """The number of your Chatwoot account."""
    trust_email: bool = False
    """In an e-mail inbox, take the address in `sender_header` as the customer's id."""
    sender_header: Literal["X-Original-From", "X-Original-Sender"] | None = None
    """The header that your mail server overwrites, in every mail, with the authenticated From."""
    settle: Annotated[float, Field(ge=0, le=30)] = 3
    """Seconds to wait for more of a chat message (debounce). Its fragments get one reply."""


class ZammadSettings(HelpdeskAccount):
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
    chatwoot: ChatwootSettings | None = None
    """The connection to Chatwoot."""
    zammad: ZammadSettings | None = None
    """The connection to Zammad."""
    doubt_seconds: Annotated[float, Field(ge=0, le=3_600)] = 60
    """The longest that your helpdesk may work on a request before it stores the message."""

    @property
    def any(self) -> bool:
        return any(isinstance(value, HelpdeskAccount) for _, value in self)
