"""What operators set while Deskhand runs: switches, and rollouts of new agent versions."""

from enum import StrEnum, auto
from typing import Annotated

from pydantic import AwareDatetime, Field

from deskhand.contracts.base import Contract, Name


class Switches(Contract):
    """The operator's switches. Each can only send more tickets to people."""

    autonomy_off: bool = False
    """The kill switch."""
    steps: frozenset[str] = frozenset()
    intents: frozenset[str] = frozenset()


class Phase(StrEnum):
    """A rollout's phase, which says what tasks the candidate gets."""

    IDLE = auto()
    """Nothing. It begins here, and a rollback returns it here."""
    SHADOW = auto()
    """Copies of the tasks. Its answers are only compared."""
    CANARY = auto()
    """The tasks of a share of the conversations."""
    FULL = auto()

    @property
    def serves(self) -> bool:
        return self in (Phase.CANARY, Phase.FULL)


class Rollout(Contract):
    """How far a new version of an agent has replaced the old one."""

    agent: Name
    """The candidate."""
    replaces: Name
    phase: Phase = Phase.IDLE
    percent: Annotated[int, Field(ge=0, le=100)] = 0
    """Of the conversations, those that it answers."""
    since: AwareDatetime | None = None
    by: str | None = None
