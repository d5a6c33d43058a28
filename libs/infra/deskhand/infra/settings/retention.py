"""Settings under `retention`."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract


class RetentionSettings(Contract):
    """How long tickets are kept."""

    days: Annotated[float, Field(ge=1, le=36_500)] | None = None
    """Days after its last change, such as closing, that a resolved or closed ticket is deleted.
    The least is `kafka.retention_hours`. By default tickets are kept for good."""
    keep_lessons: bool = False
    """Keep the past tickets that a deleted ticket's reviews added to the history. They hold its
    question and reply."""
