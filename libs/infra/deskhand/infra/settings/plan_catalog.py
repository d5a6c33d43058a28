"""All the plans of one configuration, checked and written out. No two steps share a name."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import SuggestedStep
from deskhand.infra.settings.plan import (
    NamedPlan,
    Plan,
    Step,
    Steps,
    check_plan,
    earlier_steps,
    expand_plan,
)

_SUGGESTED = "suggested:"
PLANNING = Step.model_construct(
    name=f"{_SUGGESTED}plan", skill=Skill.SUGGEST_PLAN, retries=0, fallback=(), optional=True
)


class PlanCatalog:
    """The main plan, the plans by intent, and the steps that a model may suggest."""

    def __init__(
        self,
        main: Plan,
        named: Mapping[str, NamedPlan],
        lookups: Collection[str],
        *,
        planning: bool,
    ) -> None:
        """Check the plans. Raises ValueError, which names the plan at fault."""
        _check_skills("plan", main, lookups)
        for name, plan in named.items():
            _check_skills(f"plans.{name}", plan.steps, lookups)
        self.main = _expand_and_check("plan", main, named, prefix="")
        self.named: dict[str, Steps] = {}
        self.plan_for: dict[str | None, str] = {}
        for name, plan in named.items():
            if plan.intents:
                self.named[name] = _expand_and_check(
                    f"plans.{name}", plan.steps, named, prefix=f"{name}/"
                )
            for intent in plan.intents:
                if self.plan_for.setdefault(intent, name) != name:
                    raise ValueError(f"plans.{name}: the intent {intent!r} has a plan already")
        if self.named or planning:
            self._check_that_the_intent_comes_first()
        # A suggested step is run as the main plan runs that skill.
        models = {step.skill: step for step in reversed(self.main)}
        self.suggestible = {
            skill: models[skill].model_copy(update={"name": _SUGGESTED + skill})
            for skill in Skill
            if planning and skill in models.keys() - {Skill.CLASSIFY_INTENT, Skill.CHECK_DRAFT}
        }
        every = [*self.main, *(step for steps in self.named.values() for step in steps)]
        every += [PLANNING, *self.suggestible.values()] if planning else []
        self.steps = {step.name: step for step in every}

    def suggested(self, suggestion: Sequence[SuggestedStep]) -> Steps:
        """Return a model's plan, with the main plan's lookups and checks. Raises ValueError."""
        skills = [entry.skill for entry in suggestion]
        if len(set(skills)) < len(skills):
            raise ValueError("a skill is used twice")
        if unknown := set(skills) - self.suggestible.keys():
            raise ValueError(f"{min(unknown)} is not on offer")
        if unknown := {need for entry in suggestion for need in entry.needs}.difference(skills):
            raise ValueError(f"a step needs {min(unknown)}, which is not in the plan")
        steps = [step.model_copy(update={"needs": ()}) for step in self.main if step.is_lookup]
        lookups = tuple(step.name for step in steps)
        for entry in suggestion:
            needs = tuple(_SUGGESTED + need for need in entry.needs)
            needs += lookups if entry.skill is Skill.DRAFT_REPLY else ()
            steps.append(self.suggestible[entry.skill].model_copy(update={"needs": needs}))
        after_all = {"needs": tuple(step.name for step in steps)}
        checks = (step for step in self.main if step.skill is Skill.CHECK_DRAFT)
        return check_plan((*steps, *(step.model_copy(update=after_all) for step in checks)))

    def _check_that_the_intent_comes_first(self) -> None:
        every = [*self.main, *(step for steps in self.named.values() for step in steps)]
        first = [step.name for step in every if step.skill is Skill.CLASSIFY_INTENT]
        waits = earlier_steps(self.main)
        if len(first) != 1 or any(first[0] not in {name, *waits[name]} for name in waits):
            raise ValueError(
                "plan: to choose among plans, it must begin with one classify_intent step that "
                "all others wait for, and no other plan may have one"
            )


def _check_skills(title: str, plan: Plan, lookups: Collection[str]) -> None:
    for step in plan:
        if isinstance(step, Step) and step.is_lookup and step.skill not in lookups:
            close = get_close_matches(step.skill, [*map(str, Skill), *lookups], n=1, cutoff=0.75)
            hint = f"Did you mean {close[0]!r}? " if close else ""
            raise ValueError(
                f"{title}: the step {step.name!r} has the unknown skill {step.skill!r}. {hint}"
                "A skill of your own must be listed in lookup_skills"
            )


def _expand_and_check(
    title: str, plan: Plan, named: Mapping[str, NamedPlan], *, prefix: str
) -> Steps:
    try:
        return check_plan(expand_plan(plan, named, prefix=prefix))
    except ValueError as error:
        raise ValueError(f"{title}: {error}") from None
