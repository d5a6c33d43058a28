"""Switches and rollouts, through the API, with the services running."""

import asyncio

import pytest

from deskhand.contracts import payloads
from tests import scripted
from tests.builders import candidate, found
from tests.harness import eventually

pytestmark = pytest.mark.slow

ROLLOUT = "/v1/rollouts/knowledge-v2"


class Newer(scripted.Knowledge):
    candidate, version = "v2", "2"
    batch_size = 1

    async def execute(self, jobs):
        if "hang" in jobs[0].task.inquiry.text:
            await self.released.wait()
        return [found(payloads.ArticlesFound, candidate("new")) for _ in jobs]


@pytest.fixture(scope="module")
async def client(new_deployment):
    settings = {"autonomy": "threshold"}
    async with (await new_deployment()).running(*scripted.EVERYONE, Newer, **settings) as client:
        yield client


async def cited(client):
    return (await client.ask("Hello"))["draft"]["citations"][0]


async def test_shadow_then_full_then_a_rollback_that_takes_a_ticket_in_flight_along(client):
    async def compared():
        assert await cited(client) == "tracking"
        [report] = (await client.json("GET", "/v1/rollouts"))["items"]
        return report["comparison"]["compared"] and report["comparison"]

    async def is_with_the_candidate():
        return any(m["receivers"] == ["knowledge-v2"] for m in await client.trail(ticket))

    async def serves():
        return await cited(client) == "new"

    await client.json("PUT", ROLLOUT, json={"phase": "shadow"})
    comparison = await eventually(compared)
    assert (comparison["agreement"], comparison["conflicts"]) == (0, comparison["compared"])

    await client.json("PUT", ROLLOUT, json={"phase": "full"})
    await eventually(serves)
    Newer.released = asyncio.Event()
    ticket = await client.ask("Please hang", wait=0)
    await eventually(is_with_the_candidate)
    await client.json("POST", f"{ROLLOUT}/rollback")
    assert (await client.ticket(ticket, wait=30))["reply"]["citations"] == ["tracking"]
    Newer.released.set()


@pytest.mark.parametrize(
    ("switch", "reason"),
    [("autonomy-off", "autonomy_off"), ("steps/reply", "always_ask"), ("intents/{}", "always_ask")],
)
async def test_a_switch_sends_tickets_to_a_person_while_it_is_on(client, switch, reason):
    async def ends_with(expected):
        return (await client.ask("Hello"))["handoff_reason"] == expected

    path = "/v1/switches/" + switch.format((await client.ask("Hello"))["intent"]["label"])
    await client.json("PUT", path, json={"on": True})
    assert await eventually(lambda: ends_with(reason))
    await client.json("PUT", path, json={"on": False})
    assert await eventually(lambda: ends_with(None))


async def test_an_unknown_step_or_candidate_is_refused(client):
    step = await client.put("/v1/switches/steps/replay", json={"on": True})
    assert (step.status_code, "reply" in step.text) == (404, True)
    assert (await client.put("/v1/rollouts/knowledge", json={"phase": "full"})).status_code == 404
