"""What an agent is given, and what it can give back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from deskhand.contracts.cost import Meter
from deskhand.contracts.payloads import IntentProposed, Payload, Task
from deskhand.shell.lookups import LookupAnswer

type Answer = Payload | LookupAnswer | None
"""One of the task's answers, or `Failed`. Only a lookup may give None, for "nothing found"."""


@dataclass(frozen=True, slots=True)
class Job[T: Task]:
    """A task for one ticket, with the meter that counts its model calls."""

    conversation_id: str
    task: T
    advice: Payload | None = None
    """The answer to this job's `Consult`, which may be `Failed`. None on the first round."""
    meter: Meter = field(default_factory=Meter)


class Consult(NamedTuple):
    """Ask another agent first. The job comes back, to any replica, with the answer as advice."""

    agent: str
    question: Payload


class Propose(NamedTuple):
    """Answer, and suggest a change to a fact that another agent writes."""

    answer: Answer
    change: IntentProposed


class Later(NamedTuple):
    """Finish this job apart from its batch, so that a slow call holds up no other ticket.

    `finish` is cancelled at the job's deadline, and counts towards the agent's `concurrency`.
    """

    finish: Callable[[], Awaitable[Answer]]


type Outcome = Answer | Consult | Propose | Later
