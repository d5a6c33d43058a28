"""The skill in examples/account_status, from the agent to the reviewer and the writer."""

import json
import os
import subprocess
import tomllib
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest

from deskhand.cli.database import existing_database
from deskhand.cli.evaluation.replay import load_recordings
from deskhand.contracts.documents import PastTicket
from deskhand.features.data_care.backup import back_up
from deskhand.features.data_care.restore import restore
from deskhand.infra.store.documents import Collection
from examples.account_status import account_status
from tests.features.data_care.searching import tables_with
from tests.features.data_care.test_erasure import erased
from tests.harness import PATIENCE, Client, eventually, kinds
from tests.llm.provider import Provider, data_of
from tests.processes import DESKHAND
from tests.review.browsing import SESSION_COOKIE, session_of
from tests.scripted import AGENTS, EVERYONE

TOML = Path(account_status.__file__).with_name("deskhand.toml").read_text()
SETTINGS = tomllib.loads(TOML)
ACCOUNTS = account_status.AccountAgent
ANNS_FACTS = [
    {"skill": "account_status", "name": "status", "label": "Account status", "value": "locked"},
    {"skill": "account_status", "name": "plan", "label": "Plan", "value": "Pro"},
]


async def page_text(client, path):
    token = await session_of(client, "ada", "admin")
    response = await client.get(path, headers={"Cookie": f"{SESSION_COOKIE}={token}"})
    assert response.status_code == 200
    return response.text


async def test_the_facts_reach_the_reviewer_and_stay_one_customers(
    new_deployment, tmp_path, monkeypatch
):
    deployment = await new_deployment()
    async with deployment.running(*EVERYONE, ACCOUNTS, **SETTINGS) as client:
        ticket = await client.ask("I cannot sign in", customer_id="ann")
        assert (ticket["customer_facts"], ticket["draft"]["citations"]) == (
            ANNS_FACTS,
            ["tracking"],
        )
        for customer_id in (None, "a stranger"):
            other = await client.ask("I cannot sign in", customer_id=customer_id)
            assert (other["customer_facts"], other["handoff_reason"]) == ([], "autonomy_off")

        issued = await client.json("POST", "/v1/keys", json={"name": "web", "scopes": ["submit"]})
        async with Client(client.base_url, issued["key"]) as website:
            public = await website.ask("I cannot sign in", customer_id="ann")
        assert "locked" not in json.dumps(public)

        assert (await client.review(ticket, "edit", reply="Your account is locked.")).is_success
        [lesson] = await Collection(client.host.runtime.database, PastTicket).page(
            after=None, limit=5
        )
        assert (lesson.body, lesson.resolution) == ("I cannot sign in", None)

    # The agent and its step are gone, and the data has moved by a backup.
    moved = await new_deployment()
    async with existing_database(deployment.settings()) as database:
        await back_up(database, tmp_path / "backup")
    monkeypatch.setattr("deskhand.features.data_care.eraser.SETTLE", timedelta(0))
    monkeypatch.setattr("deskhand_gateway.data_care.ERASE_SECONDS", 0.1)
    async with moved.running("gateway"):
        pass
    async with existing_database(moved.settings()) as database:
        await restore(database, tmp_path / "backup", moving=True, by="test")
        assert len(await load_recordings(database, [ticket["id"]])) == 1
    async with moved.running(*EVERYONE) as client:
        assert (await client.ticket(ticket))["customer_facts"] == ANNS_FACTS
        page = f"/console/tickets/{ticket['id']}"
        assert "Account status</dt><dd>locked" in await page_text(client, page)
        assert "Facts found" in await page_text(client, f"{page}/trail")
        database = client.host.runtime.database
        assert await tables_with(database, "account is locked", '"value":"locked"')
        await erased(client, customer_id="ann")
        assert not await tables_with(database, "account is locked", '"value":"locked"')


async def test_a_language_model_may_tell_the_facts_and_no_others(deployment):
    def model(request):
        if "draft" in (data := data_of(request)):
            return {"faults": []}
        status = "locked" if "rejected_reply" in data else "active"
        body = f"Your account status is {status}. Follow the link."
        return {"evidence_answers_the_ticket": True, "body": body}

    async with Provider(model) as provider:
        llm = provider.settings(agents=["reply", "compliance"])
        async with deployment.running(*EVERYONE, ACCOUNTS, llm=llm, **SETTINGS) as client:
            ticket = await client.ask("I cannot sign in", customer_id="ann")
            assert kinds(await client.trail(ticket)).count("draft_rejected") == 1
    assert "Your account status is locked. Follow the link." in ticket["draft"]["text"]
    told = [data_of(request)["customer_facts"] for request in provider.requests]
    assert told == [["Account status: locked", "Plan: Pro"]] * 3


@contextmanager
def orchestrator_in(folder, settings):
    """A stock orchestrator, whose folder has the example's settings and none of its code."""
    (folder / "deskhand.toml").write_text(TOML)
    environment = os.environ | {
        "PYTHONPATH": "",
        "DESKHAND_DATABASE_URL": settings.database_url.get_secret_value(),
        "DESKHAND_KAFKA": settings.kafka.model_dump_json(exclude_defaults=True),
    }
    for module in ("account_status", "examples.account_status"):
        importing = [DESKHAND[0], "-c", f"import {module}"]
        assert subprocess.run(
            importing, cwd=folder, env=environment, capture_output=True
        ).returncode
    command = [*DESKHAND, "serve", "orchestrator", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.mark.parametrize("new_deployment", ["kafka+postgres"], indirect=True)
async def test_an_orchestrator_without_the_package_runs_the_skill(deployment, tmp_path):
    async with deployment.running("gateway", *AGENTS, ACCOUNTS) as client:
        with orchestrator_in(tmp_path, deployment.settings()):
            ticket = await client.ask("I cannot sign in", customer_id="ann", wait=0)

            async def in_review():
                return (await client.ticket(ticket, wait=PATIENCE))["stage"] == "needs_human"

            await eventually(in_review, within=6 * PATIENCE)  # the process has yet to start
        ticket = await client.ticket(ticket)
        trail = {m["payload"]["kind"]: m["payload"] for m in await client.trail(ticket)}
    assert ticket["customer_facts"] == ANNS_FACTS
    assert trail["draft_reply"]["customer_facts"] == ANNS_FACTS
    assert trail["check_draft"]["customer_facts"] == ANNS_FACTS
