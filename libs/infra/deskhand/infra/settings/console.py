"""The review console."""

from typing import Annotated

from pydantic import Field, HttpUrl

from deskhand.contracts.base import Contract


class ConsoleSettings(Contract):
    overdue_minutes: Annotated[float, Field(gt=0, le=525_600)] = 240
    """A ticket that has waited for a person longer than this is flagged."""
    claim_seconds: Annotated[float, Field(ge=1, le=3_600)] = 180
    """How long a ticket stays a reviewer's after they have left its page."""
    jaeger_url: HttpUrl | None = None
    """Where reviewers' browsers reach Jaeger. Without it, a trail shows only its trace's id."""
