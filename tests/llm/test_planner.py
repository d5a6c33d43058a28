import pytest

from deskhand.contracts.payloads import SuggestPlan
from deskhand_planner.agent import PlannerAgent
from tests.builders import inquiry
from tests.llm.agents import answer
from tests.llm.provider import Provider, data_of

SKILLS = ("classify_intent", "search_articles", "find_similar", "draft_reply", "check_draft")
TASK = SuggestPlan(inquiry=inquiry(), intent=None, skills=SKILLS)
SEARCH, DRAFT = ("search_articles", []), ("draft_reply", ["search_articles"])


def plan(*steps):
    return {"steps": [{"skill": skill, "needs": needs} for skill, needs in steps]}


async def test_a_plan_is_made_of_the_skills_that_are_alive():
    async with Provider(plan(SEARCH, DRAFT)) as provider:
        suggested = await answer(PlannerAgent, TASK, provider.settings())
    assert [(step.skill, list(step.needs)) for step in suggested.steps] == [SEARCH, DRAFT]
    assert list(data_of(provider.requests[0])["skills"]) == list(SKILLS[1:4])


@pytest.mark.parametrize(
    "steps",
    [
        [("find_order", []), ("draft_reply", ["find_order"])],
        [("send_money", []), DRAFT],
        [SEARCH, SEARCH, DRAFT],
        [DRAFT, SEARCH],
        [SEARCH, ("find_similar", []), DRAFT],
        [("draft_reply", [])],
    ],
)
async def test_a_plan_that_cannot_work_is_declined_after_a_second_chance(steps):
    async with Provider(plan(*steps)) as provider:
        failed = await answer(PlannerAgent, TASK, provider.settings())
    assert (failed.code, len(provider.requests)) == ("declined", 2)


async def test_without_a_model_the_planner_declines():
    assert (await answer(PlannerAgent, TASK, {})).code == "declined"
