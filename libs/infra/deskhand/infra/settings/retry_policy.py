"""The settings that `webhooks` and `helpdesks` both have."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract


class RetryPolicy(Contract):
    """How a delivery is tried, and tried again."""

    timeout: Annotated[float, Field(gt=0, le=60)] = 10
    """Seconds for one call."""
    first_pause: Annotated[float, Field(gt=0, le=3_600)] = 1
    """Seconds before the second attempt. Each later pause is twice as long, up to an hour."""
    give_up_hours: Annotated[float, Field(ge=0, le=168)] = 24
    """A delivery that fails when its event is older than this is not tried again."""
