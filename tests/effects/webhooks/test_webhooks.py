"""Events, from the ticket to the endpoint and the log."""

import asyncio

import pytest

from deskhand.cli.evaluation.sandbox import start_sandbox
from deskhand.cli.service_loader import service_class
from deskhand.features.deliveries.log import DeliveryFilter, DeliveryLog
from deskhand.features.tickets.requests import NewTicket
from tests import scripted
from tests.effects.webhooks.receiver import OLD_SECRET, Receiver
from tests.harness import Deployment, eventually

pytestmark = pytest.mark.slow

QUESTION = "How do I track a parcel?"


@pytest.fixture(scope="module")
async def client(tmp_path_factory):
    """Embedded: `test_outbox` and the helpdesks' conversation run the same code on Postgres."""
    async with Receiver().running() as receiver:
        endpoints = {
            "all": receiver.endpoint("all"),
            "dead": receiver.endpoint("dead"),
            "replies": receiver.endpoint(
                "replies", events=["ticket.replied"], previous_secret=OLD_SECRET
            ),
        }
        webhooks = {"endpoints": endpoints, "first_pause": 0.01, "timeout": 60}
        deployment = Deployment({"data_dir": tmp_path_factory.mktemp("data")})
        running = deployment.running(*scripted.EVERYONE, webhooks=webhooks, autonomy="threshold")
        async with running as client:
            client.receiver = receiver
            yield client
            receiver.revived.set()


async def calls(client, ticket, count, name="all"):
    await eventually(lambda: len(client.receiver.about(ticket, name)) >= count)
    return client.receiver.about(ticket, name)


async def logged(client, **query):
    async def found():
        return (await client.json("GET", "/v1/deliveries", params=query))["items"]

    return await eventually(found)


async def test_events_come_signed_and_in_order_past_failures_and_a_dead_endpoint(client):
    client.receiver.statuses["flaky"].extend([500, 302])
    ticket = await client.ask("I am unsure how to track a parcel. 包裹", subject="flaky")
    await client.review(ticket, "approve")

    received = await calls(client, ticket, 5)
    assert [(call["type"], call["status"]) for call in received] == [
        ("ticket.created", 500),
        ("ticket.created", 302),
        ("ticket.created", 200),
        ("ticket.handed_off", 200),
        ("ticket.replied", 200),
    ]
    assert len({call["id"] for call in received}) == 3
    assert received[0]["data"]["message"]["text"] == ticket["body"]
    assert received[3]["data"]["draft"] == ticket["draft"]
    [filtered] = await calls(client, ticket, 1, "replies")
    assert filtered["data"]["message"]["text"] == ticket["draft"]["text"]
    assert client.receiver.about(ticket, "dead") == []


async def test_a_failed_or_postponed_delivery_can_be_retried_by_hand(client):
    client.receiver.statuses["gone"].extend([410, 429])
    ticket = await client.ask(QUESTION, subject="gone")
    ours = {"ticket_id": ticket["id"], "destination": "webhook:all"}
    [failed] = await logged(client, state="failed", **ours)
    assert failed["detail"] == "The endpoint answered 410."
    await calls(client, ticket, 2)
    [postponed] = await logged(client, state="pending", **ours)
    assert postponed["attempts"] == 1

    for count, delivery in enumerate((postponed, failed), start=3):
        assert (await client.post(f"/v1/deliveries/{delivery['id']}/retry")).status_code == 202
        await calls(client, ticket, count)
    assert [call["id"] for call in client.receiver.about(ticket)[2:]] == [
        postponed["id"],
        failed["id"],
    ]
    assert (await client.post(f"/v1/deliveries/{failed['id']}/retry")).status_code == 409
    assert (await client.post(f"/v1/deliveries/{'0' * 32}/retry")).status_code == 404


async def test_the_log_is_paged(client):
    tickets = await asyncio.gather(*(client.ask(QUESTION) for _ in range(3)))
    query, seen = {"destination": "webhook:replies", "limit": 2}, []
    while True:
        page = await client.json("GET", "/v1/deliveries", params=query)
        seen += [entry["ticket_id"] for entry in page["items"]]
        if not page["next_cursor"]:
            break
        query["cursor"] = page["next_cursor"]
    assert set(seen[:3]) == {ticket["id"] for ticket in tickets}
    assert len(seen) == len(set(seen))


async def test_a_helpdesk_that_is_not_configured_is_refused(client):
    for name in ("chatwoot", "zammad", "other"):
        assert (await client.post(f"/hooks/{name}", json={})).status_code == 401


async def test_a_scratch_system_has_nothing_to_send(client):
    async def stock(runtime):
        pass

    services = [service_class(s) if isinstance(s, str) else s for s in scripted.EVERYONE]
    async with start_sandbox(client.host.runtime.settings, services, populate=stock) as scratch:
        ticket = await scratch.ticket_service.open(NewTicket(body=QUESTION), key=None, wait=30)
        log = DeliveryLog(scratch.runtime.database)
        assert ticket.context.reply
        assert await log.page(DeliveryFilter(), before=None, limit=1) == []
