"""What an agent is given, and what it can give back."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from deskhand.contracts.payloads import IntentProposed, Payload, Task

T = TypeVar("T", bound=Task)


@dataclass(frozen=True, slots=True)
class Job(Generic[T]):
    conversation_id: str
    task: T
    advice: Payload | None = None
    """The answer to this job's `Consult`, which may be `Failed`. None on the first round."""


class Consult(NamedTuple):
    """Ask another agent first. The job comes back, to any replica, with the answer as advice."""

    agent: str
    question: Payload


class Propose(NamedTuple):
    """Answer, and suggest a change to a fact that another agent writes."""

    answer: Payload
    change: IntentProposed


Outcome = Payload | Consult | Propose
"""A payload is one of the task's answers, or `Failed`."""
