"""Plans: which steps a ticket goes through, and what to do when one fails."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from deskhand.contracts.base import Contract, Name
from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import MAX_LOOKUPS
from deskhand.contracts.text import Label

MAX_DEPTH = 3
MAX_STEPS = 50


class Step(Contract):
    name: Name
    """The step's name, which others use in `needs`."""
    skill: Annotated[Skill | Name, Field(union_mode="left_to_right")]
    """What the step asks an agent to do: a built-in skill, or one of `lookup_skills`."""
    agent: Name | None = None
    """Ask this agent, and keep it from other steps. Otherwise the best with the skill is
    asked."""
    needs: tuple[Name, ...] = ()
    """The steps that must end first. The others run at the same time."""
    timeout: Annotated[float, Field(gt=0)] = 45
    """Seconds for one attempt, the time in the agent's queue included."""
    retries: Annotated[int, Field(ge=0, le=3)] = 3
    """Further attempts after a timeout or an exception."""
    backoff: Annotated[float, Field(ge=0, le=3_600)] = 1
    """Seconds before the first retry. Each further one waits twice as long."""
    fallback: tuple[Literal["another_agent", "rules"], ...] = ("another_agent", "rules")
    """What to try, in this order, before the step is skipped or a person is asked."""
    optional: bool = False
    """If the step fails, go on without it instead of asking a person."""

    @property
    def is_lookup(self) -> bool:
        """Whether its skill is a user's own."""
        return not isinstance(self.skill, Skill)


class SubPlan(Contract):
    """Stands for all the steps of a named plan."""

    name: Name
    """The step's name, which others use in `needs`."""
    plan: Name
    """In place of `skill`: the name of the plan under `plans` whose steps run here."""
    needs: tuple[Name, ...] = ()
    """The steps that must end first."""


def _kind(entry: object) -> str:
    is_plan = "plan" in entry if isinstance(entry, dict) else isinstance(entry, SubPlan)
    return "sub-plan" if is_plan else "step"


Plan = tuple[
    Annotated[
        Annotated[Step, Tag("step")] | Annotated[SubPlan, Tag("sub-plan")], Discriminator(_kind)
    ],
    ...,
]
Steps = tuple[Step, ...]
"""A plan with its sub-plans written out."""


class NamedPlan(Contract):
    steps: Plan
    """The plan's steps, written as in `plan`."""
    intents: tuple[Label, ...] = ()
    """The intents for which it takes over from the main plan."""


DEFAULT_PLAN = (
    Step(name="intent", skill=Skill.CLASSIFY_INTENT),
    Step(name="knowledge", skill=Skill.SEARCH_ARTICLES, needs=("intent",)),
    Step(name="history", skill=Skill.FIND_SIMILAR, needs=("intent",), optional=True),
    Step(name="orders", skill=Skill.FIND_ORDER, needs=("intent",)),
    Step(name="reply", skill=Skill.DRAFT_REPLY, needs=("knowledge", "history", "orders")),
    Step(name="compliance", skill=Skill.CHECK_DRAFT, needs=("reply",)),
)


def expand_plan(
    plan: Plan, named: Mapping[str, NamedPlan], *, prefix: str = "", depth: int = 0
) -> Steps:
    """Return the steps with the sub-plans written out. Raises ValueError.

    Each step's name begins with `prefix`, and with those of the sub-plans that it is in.
    """
    if len({entry.name for entry in plan}) < len(plan):
        raise ValueError("each step needs a name of its own")
    parts: dict[str, Steps] = {}
    for entry in plan:
        name = prefix + entry.name
        if isinstance(entry, Step):
            parts[entry.name] = (entry.model_copy(update={"name": name, "needs": ()}),)
        elif entry.plan not in named:
            raise ValueError(f"there is no plan {entry.plan!r} under plans")
        elif depth == MAX_DEPTH:
            raise ValueError(f"sub-plans go more than {MAX_DEPTH} deep at {name!r}")
        else:
            inner = named[entry.plan].steps
            parts[entry.name] = expand_plan(inner, named, prefix=f"{name}.", depth=depth + 1)
    if unknown := {need for entry in plan for need in entry.needs} - parts.keys():
        raise ValueError(f"a step needs {min(unknown)!r}, which is not in the plan")
    steps = []
    for entry in plan:
        needs = tuple(step.name for need in entry.needs for step in parts[need])
        steps += [s.model_copy(update={"needs": s.needs + needs}) for s in parts[entry.name]]
    if len(steps) > MAX_STEPS:
        raise ValueError(f"a plan may have {MAX_STEPS} steps at most")
    return tuple(steps)


def earlier_steps(steps: Sequence[Step]) -> dict[str, set[str]]:
    """Return all that each step waits for, directly or not. Raises ValueError on a cycle."""
    needs = {step.name: step.needs for step in steps}
    earlier: dict[str, set[str]] = {}
    try:
        for name in TopologicalSorter(needs).static_order():
            earlier[name] = set(needs[name]).union(*(earlier[need] for need in needs[name]))
    except CycleError as error:
        raise ValueError(f"steps wait for each other: {' > '.join(error.args[1])}") from None
    return earlier


def check_plan(steps: Steps) -> Steps:
    """Return the steps. Raises ValueError unless they lead to one draft, and a check of it."""
    earlier = earlier_steps(steps)
    drafts = [step for step in steps if step.skill is Skill.DRAFT_REPLY]
    checks = [step for step in steps if step.skill is Skill.CHECK_DRAFT]
    if len(drafts) != 1 or not checks or any(step.optional for step in (*drafts, *checks)):
        raise ValueError("it needs one draft_reply step and a check_draft step, neither optional")
    lookups = [step.skill for step in steps if step.is_lookup]
    if len(set(lookups)) < len(lookups):
        raise ValueError(f"only one step may have the skill {max(lookups, key=lookups.count)!r}")
    if len(lookups) > MAX_LOOKUPS:
        raise ValueError(f"it may have {MAX_LOOKUPS} lookup steps at most")
    draft = drafts[0].name
    for step in steps:
        if step.skill is Skill.SUGGEST_PLAN:
            raise ValueError(f"{step.name!r}: planning is no step. Set model_planning instead")
        if step in checks and draft not in earlier[step.name]:
            raise ValueError(f"{step.name!r} must come after {draft!r}")
        if step not in checks and step.name not in {draft, *earlier[draft]}:
            raise ValueError(f"{step.name!r} must come before {draft!r}")
    return steps
