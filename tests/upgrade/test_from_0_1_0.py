"""What 0.1.0 stored opens whole, and its unfinished work ends without anything done twice."""

import asyncio
import json
import re
from collections import Counter
from contextlib import asynccontextmanager
from datetime import timedelta

import httpx
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from deskhand.contracts.enums import Stage
from deskhand.infra.settings import Settings
from tests.harness import Client, eventually
from tests.shop import Shop
from tests.upgrade.recorded import Recorded

pytestmark = pytest.mark.slow

# A minute is past leases and the time to publish intake again, and within a ticket's budget.
A_MINUTE, A_DAY = timedelta(minutes=1), timedelta(days=1)
SOURCES = pytest.mark.parametrize("load", [Recorded.load_database, Recorded.restore_backup])
AT_REST = {stage.value for stage in Stage if stage.at_rest}
REFUNDED = re.compile("have refunded|已为您退款")


@asynccontextmanager
async def upgraded(deployment, load, age, *services, **settings):
    """Run today's services on the old data. The client has the key that 0.1.0 generated."""
    old = Recorded(deployment.settings(), age)
    await load(old)
    async with deployment.running(*services, api_key=None, **settings) as client:
        client.headers["Authorization"] = f"Bearer {old.keys['generated']}"
        yield old, client


@asynccontextmanager
async def working(deployment, load, age):
    """Run every service, with the shop as 0.1.0 left it and a receiver of webhooks."""
    webhook_ids = []

    async def receive(request):
        webhook_ids.append(request.headers["webhook-id"])
        return web.Response()

    app = web.Application()
    app.router.add_post("/", receive)
    async with Shop().running() as shop, TestServer(app) as receiver:
        made = Recorded(deployment.settings(), age).shop
        shop.keys, shop.booked = list(made), list(made.values())
        endpoint = {"url": str(receiver.make_url("/")), "secret": "whsec_" + "dGVh" * 8}
        settings = {
            "autonomy": "threshold",
            "shop": {"actions_url": shop.settings["actions_url"]},
            "after_sales": {"refund": {"automatic_up_to": 50, "window_days": 36_500}},
            "conversation": {"action_pause": 0.1},
            "webhooks": {"endpoints": {"crm": endpoint}},
        }
        async with upgraded(deployment, load, age, **settings) as (old, client):
            client.shop, client.webhook_ids = shop, webhook_ids
            yield old, client


def known_part(new, old):
    """Return `new` without the fields that have been added since `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: known_part(value, old[name]) for name, value in new.items() if name in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(known_part, new, old, strict=True))
    return new


def replies(ticket, since):
    return [m for m in ticket["messages"][len(since["messages"]) :] if m["author"] != "customer"]


async def at_rest(client, ticket):
    async def rested():
        now = await client.ticket(ticket, wait=10)
        return now if now["stage"] in AT_REST else None

    return await eventually(rested, within=100)


def test_the_old_data_has_a_ticket_in_every_stage(tmp_path):
    old = Recorded(Settings(data_dir=tmp_path), A_MINUTE)
    assert {row["stage"] for row in old.rows("tickets")} == {
        *("received", "intent_classified", "evidence_gathered", "plan_generated"),
        *("compliance_checked", "acting", "completed", "needs_human", "waiting_customer"),
    }
    for table in ("intake", "outbox", "deliveries", "outcomes", "effects", "vectors", "fits"):
        assert old.rows(table), table


async def test_the_api_shows_all_that_it_showed_before(deployment):
    async with upgraded(deployment, Recorded.load_database, A_MINUTE, "gateway") as (old, client):
        for path, response in old.responses.items():
            assert known_part(await client.json("GET", path), response) == response, path
        trails = [await client.trail(ticket) for ticket in old.rows("tickets")]
    shown = {message["msg_id"]: message for trail in trails for message in trail}
    for row in old.rows("trail"):
        stored = json.loads(row["envelope"])
        assert known_part(shown[row["msg_id"]], stored) == stored


async def test_a_restored_backup_has_every_message_document_account_and_action(deployment):
    async with upgraded(deployment, Recorded.restore_backup, A_MINUTE, "gateway") as (old, client):
        for name in ("articles", "history", "cases", "orders", "users", "keys", "actions"):
            response = old.responses[path := f"/v1/{name}"]
            assert known_part(await client.json("GET", path), response) == response, path
        for ticket in old.tickets.values():
            if ticket["stage"] != "completed":  # a restore may change what happens to it next
                ticket = {name: ticket[name] for name in ("id", "body", "messages", "customer_id")}
            assert known_part(await client.ticket(ticket), ticket) == ticket


@SOURCES
async def test_old_keys_passwords_and_idempotency_keys_work(deployment, load):
    async with upgraded(deployment, load, A_DAY, "gateway", "review") as (old, client):
        for key, status in {"review": 200, "submit": 403, "revoked": 401}.items():
            async with Client(client.base_url, old.keys[key]) as program:
                assert (await program.get("/v1/tickets")).status_code == status, key
        async with Client(client.base_url, old.keys["submit"]) as program:
            retry = {"json": old.first_request, "headers": {"Idempotency-Key": "approved"}}
            again = await program.json("POST", "/v1/tickets", **retry)
        assert again["id"] == old.tickets["approved"]["id"]

        async with httpx.AsyncClient(base_url=client.base_url) as browser:
            for name in ("小林", "mara"):
                form = {"name": name, "password": old.password}
                assert (await browser.post("/console/login", data=form)).status_code == 303
            for name, ticket in old.tickets.items():
                page = await browser.get(f"/console/tickets/{ticket['id']}")
                assert (page.status_code, ticket["body"] in page.text) == (200, True), name


async def none_waits_for_its_customer(client):
    return not (await client.json("GET", "/v1/tickets?stage=waiting_customer"))["items"]


@pytest.mark.parametrize(
    ("load", "age"),
    [
        pytest.param(Recorded.load_database, A_MINUTE, id="restarted soon"),
        pytest.param(Recorded.load_database, A_DAY, id="restarted after the deadlines"),
        pytest.param(Recorded.restore_backup, A_MINUTE, id="restored"),
    ],
)
async def test_unfinished_work_ends_and_nothing_is_done_twice(deployment, embedder, load, age):
    async with working(deployment, load, age) as (old, client):
        if load is Recorded.restore_backup:
            await eventually(lambda: none_waits_for_its_customer(client))
        rested = await asyncio.gather(*(at_rest(client, ticket) for ticket in old.tickets.values()))
        for (name, before), ticket in zip(old.tickets.items(), rested, strict=True):
            allowed = 0 if before["stage"] in AT_REST or load is Recorded.restore_backup else 1
            assert len(replies(ticket, since=before)) <= allowed, name
            assert ticket["handoff_reason"] != "step_failed", name
            if load is Recorded.restore_backup and before["stage"] != "completed":
                assert replies(ticket, since=before) == [], name
                assert "may have been answered" in ticket["handoff_detail"], name
            if before["stage"] not in AT_REST and ticket["stage"] != "needs_human":
                assert replies(ticket, since=before), name

        for name in ("draft", "action_draft", "action_draft_zh"):
            approved = await client.review(old.tickets[name], "approve")
            assert approved.status_code == 200, approved.text
            [reply] = replies(approved.json(), since=old.tickets[name])
            assert len(REFUNDED.findall(reply["text"])) == (name != "draft"), reply["text"]
        chosen = await client.write(old.tickets["waiting_customer"], "2")
        offered = old.tickets["waiting_customer"]["messages"][-1]["options"]
        assert offered[1] in json.dumps(chosen["claim"])
        again = await client.ask(old.tickets["refunded"]["body"], customer_id="refunded")
        assert not again["claim"]["granted"]

        for name in ("acting", "acting_shop_called"):
            ticket = await client.ticket(old.tickets[name])
            if ticket["stage"] == "needs_human":
                await client.review(ticket, "approve", round=ticket["round"])
            [reply] = replies(await at_rest(client, ticket), since=old.tickets[name])
            assert len(REFUNDED.findall(reply["text"])) == 1, reply["text"]

        pending = [row for row in old.rows("deliveries") if row["state"] == "pending"]
        held = "ticket.replied" if load is Recorded.restore_backup else None
        waiting = {row["id"] for row in pending if row["type"] != held}
        await eventually(lambda: waiting <= set(client.webhook_ids))
        assert (await client.json("GET", "/v1/dead-letters"))["items"] == []

    refunds = Counter(action["customer_id"] for action in client.shop.booked)
    approved = ("refunded", "action_draft", "action_draft_zh", "acting", "acting_shop_called")
    assert refunds == Counter(approved)  # and not the one that 0.1.0 was about to make alone
    delivered = {row["id"] for row in old.rows("deliveries")} - waiting
    assert pending
    assert not delivered.intersection(client.webhook_ids)
