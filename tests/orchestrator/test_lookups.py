"""Users' own skills in the state machine, which knows them only by name."""

from dataclasses import fields

import pytest

from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import CustomerFact, SuggestedStep
from deskhand.contracts.payloads import DraftAccepted, FactsFound
from deskhand.contracts.ticket import Context, TicketState
from deskhand.features.skills.catalog import BUILT_IN_SKILLS, skill_named
from deskhand.infra.settings import Policy
from deskhand.infra.settings.plan import DEFAULT_PLAN
from tests.builders import classified, drafted
from tests.orchestrator.life import Life


def settings(*skills, **more):
    """The default plan, with a step for each skill before the reply."""
    steps = [step.model_dump() for step in DEFAULT_PLAN]
    names = [f"lookup{number}" for number in range(len(skills))]
    steps[-2]["needs"] += tuple(names)
    for name, skill in zip(names, skills, strict=True):
        steps.append({"name": name, "skill": skill, "needs": ["intent"]})
    return {"plan": steps, "lookup_skills": skills, **more}


def facts(skill, value="locked"):
    return FactsFound(facts=(CustomerFact(skill=skill, name="a", label="A", value=value),))


def test_every_skill_is_declared_once_and_every_field_has_one_writer():
    assert [skill.name for skill in BUILT_IN_SKILLS] == list(Skill)
    written = [name for skill in (*BUILT_IN_SKILLS, skill_named("own")) for name in skill.writes]
    assert len(set(written)) == len(written)
    assert set(written) <= {field.name for field in fields(Context)}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_writer_and_the_check_get_every_skills_facts_in_one_order(order):
    skills = ("account", "billing")
    life = Life(customer="ann", **settings(*skills)).gather()
    assert life.task("lookup1").payload.inquiry.customer_id == "ann"
    for number in order:
        life.answer(f"lookup{number}", facts(skills[number]))
    expected = facts("account").facts + facts("billing").facts
    assert life.task("reply").payload.customer_facts == expected
    assert life.draft().task("compliance").payload.customer_facts == expected
    assert TicketState.from_json(life.ticket.to_json()) == life.ticket
    life.write("And another thing")
    assert life.ticket.context.customer_facts == ()


@pytest.mark.parametrize("answer", [facts("billing"), classified(), drafted()])
def test_a_lookup_writes_only_its_own_facts(answer):
    life = Life(**settings("account")).gather()
    life.answer("lookup0", answer)
    assert (life.remedies, life.ticket.context.customer_facts) == (["forbidden person"], ())


def test_a_task_without_facts_is_as_agents_of_earlier_versions_expect_it():
    assert "customer_facts" not in Life().gather().task("reply").model_dump_json()


def test_a_proof_without_facts_does_not_hold_for_a_draft_with_them():
    def method(answer):
        life = Life(**settings("account", autonomy="earned")).gather()
        life.answer("lookup0", answer)
        life.draft().answer("compliance", DraftAccepted())
        return life.ticket.context.sample.method

    plain = Life(autonomy="earned").run().ticket.context.sample.method
    assert method(FactsFound()) == plain != method(facts("account"))


def test_a_model_that_plans_cannot_drop_a_lookup():
    search = SuggestedStep(skill="search_articles", needs=())
    draft = SuggestedStep(skill="draft_reply", needs=("search_articles",))
    steps = Policy(**settings("account", model_planning=True)).plan_catalog.suggested(
        [search, draft]
    )
    assert "lookup0" in next(step for step in steps if step.skill == "draft_reply").needs


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (settings("acount", lookup_skills=["account"]), "'acount'. Did you mean 'account'"),
        (settings("find_orders", lookup_skills=[]), "Did you mean 'find_order'"),
        (settings("account", lookup_skills=[]), "must be listed in lookup_skills"),
        (settings("account", "account"), "only one step may have the skill 'account'"),
        (settings(*(f"s{number}" for number in range(11))), "10 lookup steps at most"),
    ],
)
def test_a_plan_with_a_wrong_lookup_is_refused(given, named):
    with pytest.raises(ValueError, match=named):
        Policy(**given)
