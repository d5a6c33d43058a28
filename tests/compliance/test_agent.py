import pytest

from deskhand.contracts.cost import Allowance, Meter
from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.payloads import DraftAccepted
from deskhand.infra.settings import Settings
from deskhand.shell import Job, Runtime
from deskhand.shell.jobs import Later
from deskhand_compliance.agent import ComplianceAgent
from tests.compliance.checks import task
from tests.llm.provider import Provider, data_of

GOOD, BAD = task("Any sturdy box is fine."), task("You get $500.")
OBJECTION = {"faults": [{"quote": "sturdy box", "why": "It answers another question."}]}


@pytest.fixture
def check(tmp_path):
    async def check(checked, provider=None, **meter):
        llm = provider.settings() if provider else {}
        runtime = Runtime(Settings(data_dir=tmp_path, llm=llm))
        try:
            job = Job("ticket", checked, meter=Meter(**meter))
            [outcome] = await ComplianceAgent(runtime).execute([job])
            return await outcome.finish() if isinstance(outcome, Later) else outcome
        finally:
            await runtime.close()

    return check


async def test_without_a_model_the_rules_decide(check):
    assert await check(GOOD) == DraftAccepted()
    assert "$500" in (await check(BAD)).reasons[0]


async def test_a_model_can_reject_what_the_rules_accept(check):
    async with Provider(OBJECTION) as provider:
        assert "another question" in (await check(GOOD, provider)).reasons[0]
    assert data_of(provider.requests[0])["draft"] == GOOD.draft.text


async def test_a_model_cannot_accept_what_the_rules_reject(check):
    async with Provider({"faults": []}) as provider:
        assert (await check(BAD, provider)).reasons
        assert not provider.requests
        assert await check(GOOD, provider) == DraftAccepted()


@pytest.mark.parametrize(
    ("answer", "fault"),
    [(OBJECTION, "401"), (OBJECTION, "prose"), ({"faults": [{"quote": "?", "why": "No."}]}, None)],
)
async def test_the_rules_verdict_stands_when_the_model_fails(check, answer, fault):
    async with Provider(answer, fault=fault) as provider:
        assert await check(GOOD, provider) == DraftAccepted()
    assert provider.requests


async def test_a_check_that_the_budget_does_not_cover_fails(check):
    async with Provider(OBJECTION) as provider:
        failed = await check(GOOD, provider, allowance=Allowance(tokens=10, calls=5))
    assert failed.code is ErrorCode.OVER_BUDGET
    assert not provider.requests
