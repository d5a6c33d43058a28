"""The plan: which steps a ticket goes through, and who does each."""

from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from pydantic import AfterValidator, Field

from deskhand.contracts.model import Contract, Name
from deskhand.contracts.vocabulary import REVIEW, Skill


class Step(Contract):
    name: Name
    skill: Skill
    agent: Name
    needs: tuple[Name, ...] = ()
    """The steps that must have ended first."""
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 120
    """Seconds for one attempt, the time in the agent's queue included."""
    retries: Annotated[int, Field(ge=0, le=10)] = 3
    optional: bool = False
    """Whether the ticket goes on without this step's answer, instead of going to a person."""


def _check(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    needs = {step.name: step.needs for step in steps}
    if len(needs) < len(steps) or REVIEW in needs:
        raise ValueError(f"each step needs a name of its own, other than {REVIEW!r}")
    needed = {name for step in steps for name in step.needs}
    if unknown := needed - needs.keys():
        raise ValueError(f"a step needs {min(unknown)!r}, which is not in the plan")
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise ValueError(f"steps wait for each other: {' > '.join(error.args[1])}") from None
    drafting = [step for step in steps if step.skill is Skill.DRAFT_REPLY]
    last = [step for step in steps if step.name not in needed]
    if len(drafting) != 1 or last != drafting or drafting[0].optional:
        raise ValueError("the plan must end in one required draft_reply step that all lead to")
    return steps


Plan = Annotated[tuple[Step, ...], AfterValidator(_check)]

DEFAULT_PLAN = (
    Step(name="intent", skill=Skill.CLASSIFY_INTENT, agent="intent"),
    Step(name="knowledge", skill=Skill.SEARCH_ARTICLES, agent="knowledge", needs=("intent",)),
    Step(
        name="history", skill=Skill.FIND_SIMILAR, agent="history", needs=("intent",), optional=True
    ),
    Step(name="reply", skill=Skill.DRAFT_REPLY, agent="reply", needs=("knowledge", "history")),
)
