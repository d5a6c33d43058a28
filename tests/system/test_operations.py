"""Routing, load, dead letters, metrics and shutdown, with the services running."""

import asyncio

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, insert, select

from deskhand.cli import dead_letters
from deskhand.contracts import payloads
from deskhand.infra.settings.plan import DEFAULT_PLAN
from deskhand.infra.store.registry import Registry
from deskhand.infra.store.tables.operations import agents
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand_orchestrator import dispatcher, service
from deskhand_orchestrator.policies.routing import UNMEASURED_ROOM
from tests import scripted
from tests.builders import NOON, candidate, classified, found
from tests.harness import PATIENCE, Client, eventually, kinds
from tests.scripted import EVERYONE

pytestmark = pytest.mark.slow


def instead_of(old, new):
    return [new if member is old else member for member in EVERYONE]


async def metrics(client):
    families = text_string_to_metric_families((await client.get("/metrics")).text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


async def test_a_new_agent_takes_work_until_it_stops(deployment, monkeypatch):
    class Incumbent(scripted.Knowledge):
        fit = 0.5

    class Newcomer(scripted.Knowledge):
        name, version = "newcomer", "7"

        def answer(self, job):
            return found(payloads.ArticlesFound, candidate("new"))

    async def noted_heartbeats(registry):
        heartbeats = await read_heartbeats(registry)
        was_read.set()
        return heartbeats

    read_heartbeats, was_read = Registry.heartbeats, asyncio.Event()
    async with deployment.running(*instead_of(scripted.Knowledge, Incumbent)) as client:

        async def cites(article):
            return (await client.ask("Hello"))["draft"]["citations"] == [article]

        async def listed():
            replicas = (await client.json("GET", "/v1/agents"))["items"]
            return next(r for r in replicas if r["announcement"]["name"] == "newcomer")

        assert await cites("tracking")
        async with client.joined_by(Newcomer):
            await eventually(lambda: cites("new"))
            entry = await listed()
        assert (entry["alive"], entry["announcement"]["version"]) == (True, "7")
        assert "inquiry" in entry["schemas"]["search_articles"]["input"]["properties"]
        assert not (await listed())["alive"]
        monkeypatch.setattr(Registry, "heartbeats", noted_heartbeats)
        await eventually(was_read.is_set)  # by the orchestrator
        ticket = await client.ask("Hello")
        assert ticket["draft"]["citations"] == ["tracking"]
        assert "step_remedied" not in kinds(await client.trail(ticket))


async def test_a_bulk_submission_to_a_stalled_agent_waits_at_intake_and_sheds_only_history(
    deployment, database, monkeypatch
):
    release, count = asyncio.Event(), 2 * UNMEASURED_ROOM

    class Stalled(scripted.Intent):
        async def execute(self, jobs):
            await release.wait()
            return await super().execute(jobs)

    async def started():
        async with database.read() as connection:
            rows = await connection.scalar(select(func.count()).select_from(tickets))
        return rows >= UNMEASURED_ROOM and rows

    async def history_answers(expected):
        return ("similar_found" in kinds(await client.trail(await client.ask("Hello")))) == expected

    plan = [step.model_copy(update={"timeout": 120, "retries": 0}) for step in DEFAULT_PLAN]
    settings = {"autonomy": "threshold", "plan": plan, "load": {"queue_wait": 600}}
    async with deployment.running(*instead_of(scripted.Intent, Stalled), **settings) as client:
        with monkeypatch.context() as patch:
            patch.setattr(dispatcher, "DROP_SHARE", 0)  # any wait at intake counts as a backlog
            accepted = await asyncio.gather(*(client.ask("Hello", wait=0) for _ in range(count)))
            assert await eventually(started) < count
            release.set()
            assert {(await client.ticket(t, wait=60))["status"] for t in accepted} == {"resolved"}
            await eventually(lambda: history_answers(False))
        remedies = {key[1:] for key in await metrics(client) if key[0] == "deskhand_remedies_total"}
        assert remedies == {("skip", "history")}
        await eventually(lambda: history_answers(True))


async def test_past_the_backlog_limit_intake_says_when_to_come_back(deployment):
    async with deployment.running("gateway", load={"max_backlog": 3}) as client:

        async def post(**headers):
            return await client.post("/v1/tickets", json={"body": "Hello"}, headers=headers)

        async def accepted():
            return (await post()).is_success

        key = {"Idempotency-Key": "first"}
        responses = [await post(**key), await post(), await post(), await post(**key)]
        assert [response.status_code for response in responses] == [201] * 4
        refused = await post()
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
        assert len((await client.json("GET", "/v1/tickets"))["items"]) == 3
        async with client.joined_by(service.Orchestrator):
            await eventually(accepted)


async def test_a_dead_letter_is_listed_and_can_be_redriven_once_its_cause_is_mended(
    deployment, monkeypatch, capsys
):
    advance = service.advance

    def buggy(ticket, event, *rest):
        if "poison" in str(event):
            raise KeyError
        return advance(ticket, event, *rest)

    monkeypatch.setattr(dead_letters, "load_settings", lambda **_: deployment.settings())
    async with deployment.running(*EVERYONE) as client:

        async def letters():
            items = (await client.json("GET", "/v1/dead-letters"))["items"]
            return [letter for letter in items if not letter["redriving"]]

        with monkeypatch.context() as bug:
            bug.setattr(service, "advance", buggy)
            stuck, fine = await asyncio.gather(client.ask("poison", wait=0), client.ask("Hello"))
            [letter] = await eventually(letters)
            assert (fine["stage"], letter["conversation_id"]) == ("needs_human", stuck["id"])
            assert ("KeyError" in letter["error"], "poison" in letter["preview"]) == (True, True)
            redriven = await client.post(f"/v1/dead-letters/{letter['id']}/redrive")
            assert (redriven.status_code, len(await eventually(letters))) == (202, 1)

        await dead_letters.show(data_dir=None)
        assert letter["id"] in capsys.readouterr().out
        await dead_letters.redrive([letter["id"]], data_dir=None)
        assert (await client.ticket(stuck, wait=PATIENCE))["stage"] == "needs_human"
        assert await letters() == []


async def test_metrics_count_outcomes_handoffs_errors_and_fallbacks(deployment):
    class Garbling(scripted.Intent):
        def answer(self, job):
            return classified(confidence=93 if "garble" in job.task.inquiry.text else 0.9)

    everyone = instead_of(scripted.Intent, Garbling)
    async with deployment.running(*everyone, autonomy="threshold") as client:
        for body in ("Hello", "garble"):
            ticket = await client.ask(body)
        await client.review(ticket, "approve")

        async def counted():
            return ("deskhand_outcomes_total", "reviewed") in (
                seen := await metrics(client)
            ) and seen

        seen = await eventually(counted)
    expected = {
        ("deskhand_outcomes_total", "automatic"): 1,
        ("deskhand_outcomes_total", "handed_off"): 1,
        ("deskhand_handoffs_total", "fallback_used"): 1,
        ("deskhand_remedies_total", "rules", "intent"): 1,
        ("deskhand_agent_errors_total", "intent", "invalid_message"): 1,
        ("deskhand_agent_seconds_count", "knowledge"): 2,
        ("deskhand_ticket_seconds_count",): 2,
        ("deskhand_consumer_lag", "intake"): 0,
    }
    assert {key: seen.get(key) for key in expected} == expected


async def test_a_caller_who_is_waiting_at_a_shutdown_still_gets_the_ticket(deployment):
    async with deployment.running("gateway") as client:
        caller = Client(client.base_url)
        waiting = asyncio.create_task(caller.ask("Hello", wait=60))

        async def stored():
            return (await client.json("GET", "/v1/tickets"))["items"]

        [ticket] = await eventually(stored)
    assert (await waiting)["id"] == ticket["id"]
    await caller.aclose()


async def test_neither_a_strange_heartbeat_nor_a_bug_at_a_deadline_stops_the_orchestrator(
    deployment, database, monkeypatch
):
    def buggy(ticket, event, *rest):
        return advance(ticket, event, *rest) if ticket.turn == 0 else 1 / 0

    advance = service.advance
    monkeypatch.setattr(service, "advance", buggy)
    async with database.transaction() as connection:
        row = {"replica": "newer", "expires_at": NOON, "heartbeat": "{}", "schemas": "{}"}
        await connection.execute(insert(agents), row)
    async with deployment.running("gateway", "orchestrator") as client:
        assert "ZeroDivisionError" in (await client.ask("Hello"))["handoff_detail"]
