"""Settings under `load`."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract


class LoadSettings(Contract):
    """Limits on the work under way. Give every service the same values."""

    queue_wait: Annotated[float, Field(gt=0, le=86_400)] = 30
    """Seconds that a task may wait for its agent, before the step falls back."""
    max_in_flight: Annotated[int, Field(ge=1)] = 1_000
    """The most tickets being worked on at once. Fewer are let in while an agent is slow."""
    max_backlog: Annotated[int, Field(ge=1)] = 10_000
    """The most accepted messages that may wait. Past this, the API answers 429."""
    concurrency: dict[str, Annotated[int, Field(ge=1)]] = Field(default_factory=dict)
    """Tasks at once in each replica, by agent: `{ intent = 32 }`. It replaces the agent's own
    figure, which is usually 256."""
    heartbeat: Annotated[float, Field(gt=0, le=3_600)] = 2
    """Seconds between heartbeats. An agent that misses five counts as dead."""
