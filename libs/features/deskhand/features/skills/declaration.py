"""What the orchestrator needs to know about a skill."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from deskhand.contracts.enums import Role, Skill
from deskhand.contracts.facts import Draft, Embedding, Handoff
from deskhand.contracts.payloads import Payload, Statement, Task
from deskhand.contracts.ticket import TicketState
from deskhand.infra.settings import Policy, Step


class TaskInputs(NamedTuple):
    """What a task may need besides the ticket."""

    attempt: int
    embedding: Embedding | None = None
    live_skills: Iterable[Skill] = ()
    """Those that a suggested plan may use."""


class CustomerQuestion(NamedTuple):
    """A fixed text that asks the customer to choose, before any reply can be drafted."""

    draft: Draft
    options: tuple[str, ...]
    handoff: Handoff
    """What the reviewer is told if the question is not sent automatically."""
    may_send: bool


class SkillDeclaration[A: Statement](ABC):
    """A skill's task, how it is built, what its answer `A` writes, and its fallback."""

    name: str
    task: ClassVar[type[Task]]
    """Its `answers` are the skill's answers."""
    writes: ClassVar[tuple[str, ...]] = ()
    """The fields of the ticket's context that only this skill writes, the main one first."""
    role: ClassVar[Role] = Role.EXECUTOR
    purpose: ClassVar[str | None] = None
    """How it is described to a language model that plans. Null: it is not the model's to choose."""

    def applies_to(self, ticket: TicketState) -> bool:
        """Return whether to ask an agent at all. If not, the step ends at once."""
        return True

    @abstractmethod
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> Payload:
        """Return the task. Only skills that search or look up are told who the customer is."""

    def forbids(self, ticket: TicketState, answer: A) -> str | None:
        """Return why a well-formed answer must not be recorded, if it must not."""
        return None

    def record(self, ticket: TicketState, answer: A, agent: str, method: str | None) -> None:  # noqa: B027
        """Write the answer into the ticket."""

    def affects_proof(self, answer: A, step: Step) -> bool:
        """Return whether the answering agent's method is part of what autonomy is earned for."""
        return not step.optional

    def question(self, ticket: TicketState) -> CustomerQuestion | None:
        """Return what the recorded answer needs to ask the customer, if anything."""
        return None

    def fallback(self, ticket: TicketState, policy: Policy) -> Payload | None:
        """Return an answer by rules, for when no agent gives one. A person then sees the draft."""
        return None
