"""Settings under `conversation`."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract


class ConversationSettings(Contract):
    """Limits on what happens in a conversation without review."""

    action_pause: Annotated[float, Field(ge=0, le=3_600)] = 5
    """Seconds between the customer's yes and the action, in which they can take it back. Other
    replies do not wait."""
    replies_per_day: Annotated[int, Field(ge=1, le=1_000_000)] = 20
    """How many of one customer's questions may be answered automatically, over all their tickets.
    Further ones go to a person as `too_many_replies`."""
