"""What agents say about themselves, so that the orchestrator needs no list of them."""

from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, Field, JsonValue

from deskhand.contracts.base import Confidence, Contract, Name


class Announcement(Contract):
    """An agent's name, version, skills and speed."""

    name: Name
    version: str
    replaces: Name | None = None
    """Set on a candidate, which gets tasks only as its rollout says."""
    skills: tuple[Name, ...]
    fit: Confidence
    promised_latency: Annotated[float, Field(gt=0)]
    """Seconds from a task to its answer. Routing uses it until it has measured its own."""
    lanes: Annotated[int, Field(ge=1)]
    """How many batches a replica works on at once."""


class TaskSchemas(Contract):
    """JSON Schemas of a task and of its answers."""

    input: dict[str, JsonValue]
    output: dict[str, JsonValue]


class Heartbeat(Contract):
    """One replica's latest sign of life."""

    replica: str
    announcement: Announcement
    method: str = ""
    """Its version and models, as they are now."""
    queued: Annotated[int, Field(ge=0)]
    """Tasks that it has in hand, or knows to be waiting for it."""
    rate: float | None
    """Tasks per second while it is busy. Null before its first."""
    expires_at: AwareDatetime
    """It counts as dead from then on."""

    def is_alive(self, now: datetime) -> bool:
        return self.expires_at > now
