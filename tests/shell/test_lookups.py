"""An agent's own skill: how it is declared, and how its task and answer travel."""

from datetime import date
from types import SimpleNamespace

import pytest
from pydantic import Field, create_model

from deskhand.cli.service_loader import load_services
from deskhand.contracts.payloads import CheckDraft, FindFacts, Task
from deskhand.infra.settings import Settings, SetupError
from deskhand.shell import Agent, Job, Later, LookupAnswer, LookupTask
from deskhand.shell.declared_tasks import skills_of
from deskhand.shell.execution import execute, finish, messages_for
from tests.builders import drafted, envelope, inquiry
from tests.system.test_own_skill import SETTINGS

EXAMPLE = "examples.account_status.account_status:AccountAgent"


class Seat(LookupAnswer):
    note: str | None = None
    paid: bool | None = None
    seats_used: int | None = None
    renews: date | None = Field(None, title="续费日期")
    teams: tuple[str, ...] = ()


class FindSeat(LookupTask):
    skill, answers = "seat", (Seat,)

    customer_id: int
    language: str = "en"
    intent: str | None


def agent_with(*tasks, **members):
    return type("Own", (Agent,), {"name": "own", "tasks": tasks, **members})


async def answered(answer, customer_id="7", skill="seat"):
    """What goes on the bus when the agent's answer is `answer(task)`."""

    async def run(self, jobs):
        return [answer(job.task) for job in jobs]

    agent = agent_with(FindSeat, execute=run)(SimpleNamespace(settings=Settings()))
    asked = inquiry(customer_id=customer_id)
    task = FindFacts(skill=skill, inquiry=asked, intent=None, language=None)
    request, job = envelope(task, sender="orchestrator", to="own"), Job("ticket", task)
    [outcome] = await execute(agent, [job])
    if isinstance(outcome, Later):
        outcome = await finish(agent, job, outcome)
    [reply] = messages_for(agent, request, request, outcome)
    return reply.payload


async def test_the_task_is_filled_from_the_ticket_and_each_field_becomes_a_line():
    def answer(task):
        assert task == FindSeat(customer_id=7, language="en", intent=None)
        return Seat(note="a\n b\0", paid=False, seats_used=0, renews="2027-02-01", teams=["x", "y"])

    assert list(map(str, (await answered(answer)).facts)) == [
        "Note: a b",
        "Paid: no",
        "Seats used: 0",
        "续费日期: 2027-02-01",
        "Teams: x, y",
    ]


async def test_a_slow_lookup_answers_later():
    async def slowly():
        return Seat(paid=True)

    assert list(map(str, (await answered(lambda _: Later(slowly))).facts)) == ["Paid: yes"]


@pytest.mark.parametrize("nothing", [None, Seat(note=" \0 ")])
async def test_nothing_found_is_no_failure(nothing):
    assert (await answered(lambda _: nothing)).facts == ()


async def test_the_agent_is_not_called_for_a_ticket_that_lacks_what_it_needs():
    assert (await answered(lambda _: Seat(paid=True), customer_id=None)).facts == ()


@pytest.mark.parametrize(
    ("answer", "asked", "code", "detail"),
    [
        (Seat(note="x" * 501), {}, "invalid_message", "note: String should have at most 500"),
        (drafted(), {}, "invalid_message", "expected Seat, got ReplyDrafted"),
        ({"paid": True}, {}, "invalid_message", "expected Seat, got dict"),
        (Seat(), {"customer_id": "ann"}, "invalid_message", "customer_id: Input should be"),
        (Seat(), {"skill": "other"}, "declined", "does not do this task"),
    ],
)
async def test_a_lookup_that_goes_wrong_says_why(answer, asked, code, detail):
    failed = await answered(lambda _: answer, **asked)
    assert failed.code == code
    assert detail in failed.detail


def task_with(base=LookupTask, **members):
    return type("Mine", (base,), {"__module__": __name__, **members})


WIDE = create_model("Wide", __base__=LookupAnswer, **{f"f{n}": str for n in range(21)})


@pytest.mark.parametrize(
    ("tasks", "named"),
    [
        ([task_with(Task)], "must be a subclass of deskhand.shell.LookupTask"),
        ([task_with(answers=(Seat,))], 'skill = "my_skill"'),
        ([task_with(skill="My Skill", answers=(Seat,))], "lower-case"),
        ([task_with(skill="find_order", answers=(Seat,))], "'find_order' is built in"),
        ([task_with(skill="mine")], r"answers = \(MyAnswer,\)"),
        ([task_with(skill="mine", answers=Seat)], r"answers = \(MyAnswer,\)"),
        ([task_with(skill="mine", answers=(dict,))], "LookupAnswer"),
        ([task_with(skill="mine", answers=(WIDE,))], "20 fields at most"),
        ([create_model("Mine", __base__=FindSeat, email=str)], "'email', which no ticket can"),
        ([FindSeat, task_with(FindSeat)], "Two tasks of Own have the skill 'seat'"),
        ([FindSeat, CheckDraft], "cannot both do work and check it"),
        (["seat"], "a tuple of task classes"),
    ],
)
def test_a_misdeclared_task_is_refused_with_its_cause(tasks, named):
    with pytest.raises(SetupError, match=named):
        skills_of(agent_with(*tasks))


def test_the_plan_and_the_agents_of_one_process_must_match():
    assert load_services(Settings(**SETTINGS), [EXAMPLE])[-1].name == "accounts"
    with pytest.raises(SetupError, match="the agent accounts would never be asked"):
        load_services(Settings(), [EXAMPLE])
    plan = [s | {"skill": "acount"} if s["name"] == "account" else s for s in SETTINGS["plan"]]
    with pytest.raises(SetupError, match=r"skill 'acount'.* skills are: account_status"):
        load_services(Settings(plan=plan, lookup_skills=["acount"]), [EXAMPLE])
