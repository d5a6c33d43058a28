"""Settings under `cost`."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract


class CostSettings(Contract):
    """Limits on what a ticket may cost. Past either limit it goes to a person."""

    max_tokens: Annotated[int, Field(ge=1)] = 80_000
    """The most model tokens for a ticket, over all its turns."""
    max_calls: Annotated[int, Field(ge=1, le=1_000)] = 60
    """The most tasks for agents and requests to models, for one customer message."""
    person_per_hour: Annotated[float, Field(ge=0)] = 0
    """What an hour of a reviewer's time costs, in the currency of the models' prices."""
