"""Settings under `webhooks`."""

import base64
import binascii
from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl, SecretStr

from deskhand.contracts.base import Contract, Name
from deskhand.contracts.events import EventType
from deskhand.infra.settings.retry_policy import RetryPolicy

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


SigningKey = Annotated[SecretStr, AfterValidator(_signing_key)]


class WebhookEndpoint(Contract):
    """A receiver of events."""

    url: HttpUrl
    """Where events are posted. Redirects are not followed."""
    secret: SigningKey
    """The signing key: 24 or more random bytes in base64."""
    previous_secret: SigningKey | None = None
    """A second signing key, used while you change the receiver's secret."""
    events: Annotated[frozenset[EventType], Field(min_length=1)] = frozenset(EventType)
    """The events to send."""


class WebhookSettings(RetryPolicy):
    """Where events about tickets are sent."""

    endpoints: dict[Name, WebhookEndpoint] = Field(default_factory=dict)
    """The receivers, each under a name of your choice."""
    keep_days: Annotated[float, Field(gt=0, le=365)] = 7
    """Days after which a delivery is deleted, whatever its state. It holds for helpdesks too."""

    @property
    def destinations(self) -> dict[str, WebhookEndpoint]:
        """The endpoints, by their names in the delivery log."""
        return {f"webhook:{name}": endpoint for name, endpoint in self.endpoints.items()}
