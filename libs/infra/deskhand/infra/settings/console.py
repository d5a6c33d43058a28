"""Settings under `console`."""

from typing import Annotated

from pydantic import Field, HttpUrl

from deskhand.contracts.base import Contract


class ConsoleSettings(Contract):
    """The review console."""

    overdue_minutes: Annotated[float, Field(gt=0, le=525_600)] = 240
    """A ticket that has waited for a person longer than this is flagged."""
    claim_seconds: Annotated[float, Field(ge=1, le=3_600)] = 180
    """How long a reviewer's claim on a ticket lasts without renewal. Browsers slow a hidden tab's
    timers to once a minute, so keep it well above 60."""
    jaeger_url: HttpUrl | None = None
    """Where reviewers' browsers reach Jaeger. Without it, a trail shows only its trace's id."""
