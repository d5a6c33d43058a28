import pytest
from pydantic import ValidationError

from deskhand.contracts import payloads
from deskhand.infra.settings import Policy
from deskhand_orchestrator.policies.routing import Route
from tests.builders import classified, drafted, found
from tests.orchestrator.life import ARTICLE, Life

SEARCH = {"name": "articles", "skill": "search_articles"}
WRITE = {"name": "write", "skill": "draft_reply", "needs": ["look"]}
CHECK = {"name": "check", "skill": "check_draft", "needs": ["write"]}
PLANS = {
    "lookups": {
        "steps": [SEARCH, {"name": "past", "skill": "find_similar", "needs": ["articles"]}]
    },
    "billing": {
        "intents": ["invoice"],
        "steps": [{"name": "look", "plan": "lookups"}, WRITE, CHECK],
    },
}
PLANNER = "suggested:plan"


def suggestion(*steps):
    return payloads.PlanSuggested(steps=[{"skill": s, "needs": needs} for s, *needs in steps])


def test_an_intents_plan_takes_over_and_runs_its_sub_plan_in_order():
    life = Life(plans=PLANS)
    life.routes = {name: Route("agent", ("agent",)) for name in life.routes} | {
        "intent": life.routes["intent"]
    }
    life.answer("intent", classified("invoice"))
    steps = []
    for answer in (
        found(payloads.ArticlesFound, ARTICLE),
        found(payloads.SimilarFound, None),
        drafted(),
    ):
        steps += [task.step for task in life.ticket.pending]
        life.answer("agent", answer)
    assert steps == ["billing/look.articles", "billing/look.past", "billing/write"]
    assert life.ticket.pending[0].step == "billing/check"


def test_other_intents_stay_in_the_main_plan():
    assert Life(plans=PLANS).run().ticket.status == "resolved"


@pytest.mark.parametrize(
    ("plans", "named"),
    [
        ({"lookups": {"steps": [{"name": "again", "plan": "lookups"}]}}, "more than 3 deep"),
        (
            {"billing": {"intents": ["a"], "steps": [{"name": "look", "plan": "no"}]}},
            "no plan 'no'",
        ),
        ({"billing": {"intents": ["a"], "steps": PLANS["billing"]["steps"][:2]}}, "check_draft"),
        ({"twin": PLANS["billing"]}, "has a plan already"),
        (
            {"lookups": {"steps": [{"name": "again", "skill": "classify_intent"}]}},
            "classify_intent",
        ),
    ],
)
def test_a_plan_that_cannot_work_is_refused_at_the_start(plans, named):
    with pytest.raises(ValidationError, match=named):
        Policy(plans=PLANS | plans)


def planned(label="other"):
    life = Life(plans=PLANS, model_planning=True)
    agents = {"suggested:search_articles": "knowledge", "suggested:draft_reply": "reply"}
    agents |= {PLANNER: "planner", "billing/look.articles": "knowledge"}
    life.routes |= {step: Route() for step in life.routes if step.startswith("suggested:")}
    life.routes |= {step: Route(agent, (agent,)) for step, agent in agents.items()}
    life.answer("intent", classified(label))
    return life


def test_a_model_plans_only_what_no_plan_covers_and_cannot_drop_the_check():
    assert planned("invoice").waiting_for == {"knowledge"}
    life = planned()
    assert life.task("planner").payload.skills == ("search_articles", "draft_reply")
    life.answer("planner", suggestion(["search_articles"], ["draft_reply", "search_articles"]))
    life.answer("knowledge", found(payloads.ArticlesFound, ARTICLE))
    assert life.draft().waiting_for == {"compliance"}


@pytest.mark.parametrize(
    "answer",
    [
        suggestion(["search_articles"]),
        suggestion(["search_articles", "draft_reply"], ["draft_reply", "search_articles"]),
        suggestion(["find_similar"], ["draft_reply", "find_similar"]),
        suggestion(["suggest_plan"], ["draft_reply", "suggest_plan"]),
        payloads.Failed(code="declined", detail="no model answered"),
    ],
)
def test_without_a_valid_suggestion_the_main_plan_goes_on(answer):
    life = planned()
    life.answer("planner", answer)
    assert [task.step for task in life.ticket.pending] == ["knowledge", "history"]
