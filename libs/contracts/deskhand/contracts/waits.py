"""What a ticket can be waiting for. Each wait has a deadline, at which the orchestrator acts."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AwareDatetime, Discriminator, Tag

from deskhand.contracts.after_sales import Action
from deskhand.contracts.base import Contract
from deskhand.contracts.enums import ActionMode
from deskhand.contracts.facts import Reply


class HeldReply(Contract):
    """A reply that is sent once its action is done."""

    reply: Reply
    action: Action
    mandate: ActionMode
    approved_at: AwareDatetime | None
    approved_by: str | None = None
    confirmed: bool = False
    turn: int
    asked_at: AwareDatetime
    until: AwareDatetime


@dataclass(frozen=True, slots=True, kw_only=True)
class _Wait:
    since: AwareDatetime
    due_at: AwareDatetime
    id: str | None = None
    """The id of the task that awaits its answer. Null between attempts, until `due_at`."""
    agent: str | None = None
    attempt: int = 0
    """How many tasks have been sent for this, to any agent."""
    retries: int = 0
    """How often `agent` has been asked again, or a pause repeated."""


@dataclass(frozen=True, slots=True, kw_only=True)
class StepWait(_Wait):
    """Waits for an agent to do a step of the plan."""

    step: str
    given_up: tuple[str, ...] = ()
    """The agents that will not be asked again."""


# The other waits are stored under names that no step of a plan can have.


@dataclass(frozen=True, slots=True, kw_only=True)
class ActionWait(_Wait):
    """Waits for an action's outcome. Nothing else happens meanwhile, even on a new message."""

    step: Literal[":action"] = ":action"
    held: HeldReply


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewWait(_Wait):
    """Waits for the review service to put the ticket, or a finding on it, before people."""

    step: Literal[":person"] = ":person"


@dataclass(frozen=True, slots=True, kw_only=True)
class InspectionWait(_Wait):
    """Waits for the sampled check of a reply that has been sent."""

    step: Literal[":inspection"] = ":inspection"


@dataclass(frozen=True, slots=True, kw_only=True)
class Pause(_Wait):
    """Waits for more words from the customer: the rest of a message, or a change of mind."""

    step: Literal[":pause"] = ":pause"


def _kind(wait: object) -> str:
    step = wait.get("step") if isinstance(wait, dict) else getattr(wait, "step", None)
    return step if isinstance(step, str) and step.startswith(":") else "step"


type Wait = Annotated[
    Annotated[StepWait, Tag("step")]
    | Annotated[ActionWait, Tag(":action")]
    | Annotated[ReviewWait, Tag(":person")]
    | Annotated[InspectionWait, Tag(":inspection")]
    | Annotated[Pause, Tag(":pause")],
    Discriminator(_kind),
]
