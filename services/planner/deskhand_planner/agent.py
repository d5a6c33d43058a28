"""Has a language model choose among the live skills. The orchestrator has the last word."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, override

from pydantic import Field, JsonValue

from deskhand.contracts.base import Contract
from deskhand.contracts.enums import ErrorCode, Skill
from deskhand.contracts.facts import SuggestedStep
from deskhand.contracts.payloads import Failed, PlanSuggested, SuggestPlan
from deskhand.features.skills.catalog import BUILT_IN_SKILLS
from deskhand.llm import Llm, NoAnswer, OverBudget, Prompt
from deskhand.shell import Agent, Job, Later, Runtime

PROMPT = Prompt.beside(__file__, "planner.v1")
PURPOSES = {Skill(skill.name): skill.purpose for skill in BUILT_IN_SKILLS if skill.purpose}
"""The skills that are a planner's to choose. Classifying comes before it, and checking after."""


class SuggestedPlan(Contract):
    steps: Annotated[tuple[SuggestedStep, ...], Field(min_length=1, max_length=len(PURPOSES))]


class PlannerAgent(Agent[SuggestPlan]):
    name = "planner"
    tasks = (SuggestPlan,)
    promised_latency = 2.0

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._llm = Llm.for_agent(self.name, runtime.settings.llm, runtime.database)

    @override
    async def execute(self, jobs: Sequence[Job[SuggestPlan]]) -> Sequence[Later | Failed]:
        if self._llm is None:
            return [_declined("the planner has no language model")] * len(jobs)
        return [Later(partial(_suggest, self._llm, job)) for job in jobs]


async def _suggest(llm: Llm, job: Job[SuggestPlan]) -> PlanSuggested | Failed:
    task = job.task
    offered = [skill for skill in PURPOSES if skill in task.skills]
    data: dict[str, JsonValue] = {
        "ticket": task.inquiry.text,
        "intent": task.intent.label if task.intent else None,
        "skills": {skill: PURPOSES[skill] for skill in offered},
    }
    try:
        plan = await llm.ask(PROMPT, data, SuggestedPlan, job.meter, check=partial(_check, offered))
    except OverBudget as spent:
        return spent.failure
    except NoAnswer as cause:
        return _declined(f"no model suggested a plan ({cause})")
    return PlanSuggested(steps=plan.steps)


def _check(offered: Sequence[Skill], plan: SuggestedPlan) -> None:
    earlier: set[Skill] = set()
    for step in plan.steps:
        if step.skill not in offered or step.skill in earlier:
            raise ValueError(f"{step.skill} is not among the skills, or is used twice")
        if not earlier.issuperset(step.needs):
            raise ValueError(f"{step.skill} needs a step that does not come before it")
        earlier.add(step.skill)
    last = plan.steps[-1]
    if (
        last.skill is not Skill.DRAFT_REPLY
        or not last.needs
        or earlier != {last.skill, *last.needs}
    ):
        raise ValueError("draft_reply must come last, after at least one step, and need them all")


def _declined(detail: str) -> Failed:
    return Failed(code=ErrorCode.DECLINED, detail=detail)
