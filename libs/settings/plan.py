"""The plan: which steps a ticket goes through, and what to do when one fails."""

from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from deskhand.contracts.model import Contract, Name
from deskhand.contracts.vocabulary import REVIEW, Skill


class Step(Contract):
    name: Name
    skill: Skill
    agent: Name | None = None
    """Reserves that agent for this step. Otherwise the registry's best for the skill is asked."""
    needs: tuple[Name, ...] = ()
    """The steps that must have ended first."""
    timeout: Annotated[float, Field(gt=0)] = 45
    """Seconds for one attempt, the time in the agent's queue included."""
    retries: Annotated[int, Field(ge=0, le=3)] = 3
    backoff: Annotated[float, Field(ge=0, le=3_600)] = 1
    """Seconds before the first retry. Each further one waits twice as long."""
    fallback: tuple[Literal["another_agent", "rules"], ...] = ("another_agent", "rules")
    """What to try, in this order, before the step is skipped or a person is asked."""
    optional: bool = False


def _check(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    needs = {step.name: step.needs for step in steps}
    if len(needs) < len(steps) or REVIEW in needs:
        raise ValueError(f"each step needs a name of its own, other than {REVIEW!r}")
    needed = {name for step in steps for name in step.needs}
    if unknown := needed - needs.keys():
        raise ValueError(f"a step needs {min(unknown)!r}, which is not in the plan")
    try:
        earlier: dict[str, set[str]] = {}
        for name in TopologicalSorter(needs).static_order():
            earlier[name] = set(needs[name]).union(*(earlier[need] for need in needs[name]))
    except CycleError as error:
        raise ValueError(f"steps wait for each other: {' > '.join(error.args[1])}") from None
    drafts = [step for step in steps if step.skill is Skill.DRAFT_REPLY]
    checks = [step for step in steps if step.skill is Skill.CHECK_DRAFT]
    if len(drafts) != 1 or any(step.optional for step in (*drafts, *checks)):
        raise ValueError(
            "the plan needs one draft_reply step, and neither it nor a check is optional"
        )
    draft = drafts[0].name
    for step in steps:
        if step in checks and draft not in earlier[step.name]:
            raise ValueError(f"{step.name!r} must come after {draft!r}")
        if step not in checks and step.name not in {draft, *earlier[draft]}:
            raise ValueError(f"{step.name!r} must come before {draft!r}")
    return steps


Plan = Annotated[tuple[Step, ...], AfterValidator(_check)]

DEFAULT_PLAN = (
    Step(name="intent", skill=Skill.CLASSIFY_INTENT),
    Step(name="knowledge", skill=Skill.SEARCH_ARTICLES, needs=("intent",)),
    Step(name="history", skill=Skill.FIND_SIMILAR, needs=("intent",), optional=True),
    Step(name="reply", skill=Skill.DRAFT_REPLY, needs=("knowledge", "history")),
)
