"""Settings under `conversation`."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract


class ConversationRules(Contract):
    action_pause: Annotated[float, Field(ge=0, le=3_600)] = 5
    """Seconds in which a customer can take a request back, before it is acted on unreviewed."""
    replies_per_day: Annotated[int, Field(ge=1, le=1_000_000)] = 20
    """A customer's questions that may be answered automatically, over all their tickets."""
