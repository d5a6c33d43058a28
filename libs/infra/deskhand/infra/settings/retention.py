"""How long personal data is kept."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract


class RetentionSettings(Contract):
    days: Annotated[float, Field(ge=1, le=36_500)] | None = None
    """A resolved or closed ticket is deleted this long after its last change. By default, never."""
    keep_lessons: bool = False
    """What reviews of such a ticket added to the history stays, with its question and reply."""
