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
    secret: SigningKey
    previous_secret: SigningKey | None = None
    """Signs as well, while the receiver changes over."""
    events: Annotated[frozenset[EventType], Field(min_length=1)] = frozenset(EventType)


class WebhookSettings(RetryPolicy):
    endpoints: dict[Name, WebhookEndpoint] = Field(default_factory=dict)
    keep_days: Annotated[float, Field(gt=0, le=365)] = 7
    """How long the delivery log goes back, for helpdesks too."""

    @property
    def destinations(self) -> dict[str, WebhookEndpoint]:
        """The endpoints, by their names in the delivery log."""
        return {f"webhook:{name}": endpoint for name, endpoint in self.endpoints.items()}


class HelpdeskAccount(Contract):
    """Deskhand's access to a helpdesk."""

    url: HttpUrl
    token: Annotated[SecretStr, AfterValidator(_fits_a_header)]
    secret: Annotated[SecretStr, Field(min_length=16)]
    """What the helpdesk signs its calls with."""


class ChatwootSettings(HelpdeskAccount):
    account_id: Annotated[int, Field(ge=1)]
    trust_email: bool = False
    """In an e-mail inbox, take the address in `sender_header` as the customer's id."""
    sender_header: Literal["X-Original-From", "X-Original-Sender"] | None = None
    """The header that your mail server overwrites, in every mail, with the authenticated From."""
    settle: Annotated[float, Field(ge=0, le=30)] = 3
    """Seconds to wait for more fragments of a chat message."""


class ZammadSettings(HelpdeskAccount):
    customer_field: Name | None = None
    """The attribute of a Zammad user that is the customer's id in the shop."""
    handoff_group: str | None = None
    """Where a ticket is moved when it needs a person."""
    shared_drafts: bool = True
    close_answered: bool = True


class HelpdeskSettings(RetryPolicy):
    chatwoot: ChatwootSettings | None = None
    zammad: ZammadSettings | None = None
    doubt_seconds: Annotated[float, Field(ge=0, le=3_600)] = 60
    """How long a helpdesk may still be storing a message that it has not acknowledged."""

    @property
    def any(self) -> bool:
        return any(isinstance(value, HelpdeskAccount) for _, value in self)
