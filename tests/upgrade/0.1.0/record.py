"""Write the files in this folder, by running Deskhand 0.1.0 on SQLite and on Postgres.

In a checkout of commit 464cd4a, after `make test` has installed everything:

    PYTHONPATH=. .venv/bin/python /path/to/this/record.py

The tea shop, its documents and its customers' messages are model-written. Tickets are stopped in a
stage by losing one of their messages on the bus, as a crash would.
"""

import asyncio
import json
import os
import re
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import AsyncMock, patch

from aiohttp import web

from deploy.native import Stack, programs
from deskhand import __version__
from deskhand.bus import Bus
from deskhand.care.backup import back_up
from deskhand.cli.database import connected
from deskhand.services.orchestrator.ledger import Ledger
from tests.harness import Client, Deployment, eventually
from tests.shop import Shop

HERE = Path(__file__).parent
PASSWORD = "a pot of oolong at four"
WEBHOOK_SECRET = "whsec_" + "dGVh" * 8

ARTICLES = {
    "descale": ("Descale your kettle", "Boil water with one spoon of citric acid. Rinse twice."),
    "storage": ("Store loose tea", "Keep loose tea in a closed tin, away from light and spices."),
    "brewing": ("绿茶怎么泡", "用八十度的水冲泡绿茶，两分钟后倒出。"),
}
QUESTIONS = {
    "descale": ("How do I descale my kettle?", "My kettle has limescale", "Descaling the kettle"),
    "storage": ("How should I store loose tea?", "Where do I keep my tea?", "Storing tea leaves"),
    "brewing": ("绿茶怎么泡？", "泡绿茶用多少度的水？", "绿茶要泡多久？"),
}
DESCALE, STORAGE, BREWING = (questions[0] for questions in QUESTIONS.values())
REFUND = "The kettle leaks. I want my money back."
UNANSWERABLE = "Can I park a lorry outside your warehouse on Sunday?"
ORDERS = [
    ("refunded", "Glass kettle", "79.00"),
    ("action_draft", "Glass kettle", "64.00"),
    ("action_draft_zh", "电水壶", "88.00"),
    ("acting", "Glass kettle", "72.00"),
    ("acting_shop_called", "Glass kettle", "58.00"),
    ("compliance_checked", "Travel kettle", "24.00"),
    ("waiting_customer", "Glass kettle", "61.00"),
    ("waiting_customer", "Steel kettle", "93.00"),
]
LISTS = ("articles", "history", "cases", "orders", "users", "keys", "audit", "actions", "switches")


class Recording:
    """One installation's life. Each ticket has a customer of its own, who is named for its case."""

    def __init__(self, deployment):
        self.deployment = deployment
        self.shop = Shop()
        self.tickets, self.keys = {}, {}
        self.webhook_status = 200
        self._customers, self._to_lose, self._lost = {}, set(), set()

    async def run(self):
        """Return what the API showed at the end, and what a test needs to go on from there."""
        async with self.shop.running(), self._webhook_receiver() as url:
            settings = {
                "api_key": None,
                "shop": {"actions_url": self.shop.settings["actions_url"]},
                "after_sales": {"refund": {"automatic_up_to": 50}},
                "conversation": {"action_pause": 12},
                "webhooks": {
                    "endpoints": {
                        "crm": {"url": url, "secret": WEBHOOK_SECRET, "events": ["ticket.replied"]}
                    }
                },
            }
            async with self._running(autonomy="earned", **settings) as client:
                await self._set_up(client)
                await self._review(client)
            with self._losing_messages(), ExitStack() as crash:
                async with self._running(autonomy="threshold", **settings) as client:
                    await self._converse(client)
                    crash.enter_context(patch.object(Ledger, "clear_published", AsyncMock()))
                    await self._interrupt(client)
            async with self._running("gateway", **settings) as client:
                return await self._read(client)

    async def _set_up(self, client):
        async def add(collection, **fields):
            return await client.json("POST", f"/v1/{collection}", json=fields)

        for name, role in (("mara", "admin"), ("小林", "reviewer")):
            await add("users", name=name, password=PASSWORD, role=role)
        for scope in ("submit", "review", "documents"):
            issued = await add("keys", name=f"{scope}-program", scopes=[scope])
            self.keys[scope] = issued["key"]
        self.keys["revoked"] = self.keys.pop("documents")
        (await client.delete(f"/v1/keys/{issued['id']}")).raise_for_status()

        for name, (title, body) in ARTICLES.items():
            url = f"https://tea.example/help/{name}"
            await add("articles", id=name, title=title, body=body, url=url, intents=[name])
            for number, question in enumerate(QUESTIONS[name]):
                outcome = {"intent": name, "articles": [name], "resolution": body}
                await add("history", id=f"{name}-{number}", body=question, **outcome)
        await add("articles", id="deleted", title="Winter hours", body="We close at four.")
        (await client.delete("/v1/articles/deleted")).raise_for_status()
        await asyncio.sleep(10)  # for the indexes and the intent model
        expect = {"intent": "storage", "articles": ["storage"]}
        await add("cases", id="tin", body="Should I store loose tea in a tin?", expect=expect)
        delivered = datetime.now(UTC).date() - timedelta(days=3)
        dates = {"ordered_at": str(delivered - timedelta(days=2)), "delivered_at": str(delivered)}
        for number, (customer, item, amount) in enumerate(ORDERS, 101):
            order = {"customer_id": customer, "items": [item], "amount": amount, "currency": "USD"}
            await add("orders", id=f"T-{number}", status="delivered", **order, **dates)

    async def _review(self, client):
        for name, body, decision, fields in [
            ("approved", DESCALE, "approve", {}),
            ("edited", STORAGE, "edit", {"reply": "A dark jar will do.", "intent": "storage"}),
            ("closed", UNANSWERABLE, "close", {}),
            ("asked_by_person", UNANSWERABLE, "ask", {"reply": "How long is the lorry?"}),
            ("refunded", REFUND, "approve", {}),
        ]:
            ticket = await self._ask(client, name, body)
            (await client.review(ticket, decision, seconds=40, **fields)).raise_for_status()
        await self._ask(client, "draft", BREWING)
        await self._ask(client, "no_draft", UNANSWERABLE)
        await self._ask(client, "action_draft", REFUND)
        await self._ask(client, "action_draft_zh", "电水壶漏水，我要退款。")

    async def _converse(self, client):
        await self._ask(client, "waiting_customer", REFUND)
        rated = await self._ask(client, "rated", DESCALE, subject="Limescale")
        feedback = {"helpful": False, "comment": "It is still white inside. 还有水垢"}
        await client.json("POST", f"/v1/tickets/{rated['id']}/feedback", json=feedback)
        compacted = await self._ask(client, "compacted", STORAGE)
        for day in range(1, 23):
            away = {"body": f"I am away until day {day}.", "automatic": True}
            await client.json("POST", f"/v1/tickets/{compacted['id']}/messages?wait=5", json=away)
        taken = await self._ask(client, "taken_over", UNANSWERABLE)
        await client.json("POST", f"/v1/tickets/{taken['id']}/take-over")

    async def _interrupt(self, client):
        self.webhook_status = 503
        answered = await self._ask(client, "unheard_follow_up", DESCALE)
        async with self._losing("unheard_follow_up", "customer_wrote"):
            await client.write(answered, STORAGE, wait=0)
        for name, kind in [
            ("unheard", "customer_wrote"),
            ("received", "classify_intent"),
            ("intent_classified", "search_articles"),
            ("evidence_gathered", "draft_reply"),
            ("plan_generated", "check_draft"),
        ]:
            async with self._losing(name, kind):
                await self._ask(client, name, DESCALE, wait=0)
        await self._ask(client, "compliance_checked", REFUND, wait=2)

        async def approve(name):
            ticket = await self._ask(client, name, REFUND)
            path = f"/v1/tickets/{ticket['id']}/review?wait=0"
            await client.json("POST", path, json={"decision": "approve"})

        async with self._losing("acting", "perform_action"):
            await approve("acting")
        self.shop.faults.append("drop after")
        await approve("acting_shop_called")
        await eventually(lambda: not self.shop.faults)
        await asyncio.sleep(0.5)

    async def _read(self, client):
        paths = [f"/v1/{name}" for name in (*LISTS, "deliveries")]
        paths += [f"/v1/tickets/{ticket}" for ticket in self.tickets.values()]
        return {
            "stopped_at": datetime.now(UTC).isoformat(),
            "password": PASSWORD,
            "keys": self.keys,
            "tickets": self.tickets,
            "first_request": {"body": DESCALE, "customer_id": "approved"},
            "shop": dict(zip(self.shop.keys, self.shop.booked, strict=True)),
            "responses": {path: await client.json("GET", path) for path in paths},
        }

    async def _ask(self, client, name, body, *, wait=30, **fields):
        request = {"body": body, "customer_id": name, **fields}
        async with Client(client.base_url, self.keys["submit"]) as program:
            path, headers = f"/v1/tickets?wait={wait}", {"Idempotency-Key": name}
            ticket = await program.json("POST", path, json=request, headers=headers)
        self.tickets[name], self._customers[ticket["id"]] = ticket["id"], name
        return ticket

    @asynccontextmanager
    async def _running(self, *services, **settings):
        async with self.deployment.running(*services, **settings) as client:
            key_file = client.host.runtime.settings.data_dir / "api-key"
            self.keys["generated"] = key_file.read_text().strip()
            client.headers["Authorization"] = f"Bearer {self.keys['generated']}"
            yield client

    @asynccontextmanager
    async def _losing(self, customer, kind):
        self._to_lose.add((customer, kind))
        yield
        await eventually(lambda: (customer, kind) in self._lost)

    def _losing_messages(self):
        send = Bus.send

        def arrives(envelope):
            ticket, payload = envelope.conversation_id, envelope.payload
            if payload.kind == "customer_wrote":
                self._customers.setdefault(ticket, payload.customer_id)
            if (message := (self._customers.get(ticket), payload.kind)) in self._to_lose:
                self._lost.add(message)
            return message not in self._to_lose

        async def send_the_others(bus, deliveries):
            await send(bus, [delivery for delivery in deliveries if arrives(delivery.envelope)])

        return patch.object(Bus, "send", send_the_others)

    @asynccontextmanager
    async def _webhook_receiver(self):
        async def receive(request):
            return web.Response(status=self.webhook_status)

        app = web.Application()
        app.router.add_post("/", receive)
        runner = web.AppRunner(app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/"
        await runner.cleanup()


async def record(name, **settings):
    deployment = Deployment(settings)
    seen = await Recording(deployment).run()
    (HERE / f"{name}.json").write_text(json.dumps(seen, ensure_ascii=False, indent=1) + "\n")
    (backup := HERE / f"{name}.backup").unlink(missing_ok=True)
    async with connected(deployment.settings()) as database:
        await back_up(database, backup)


def record_sqlite(folder):
    asyncio.run(record("sqlite", data_dir=folder))
    with closing(sqlite3.connect(folder / "deskhand.db")) as connection:
        (HERE / "sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n")


def record_postgres(folder):
    with Stack() as stack:
        stack.start("kafka", "postgres")
        url, kafka = stack.database_url, {"bootstrap_servers": stack.kafka_servers, "partitions": 1}
        asyncio.run(record("postgres", data_dir=folder, database_url=url, kafka=kafka))
        command = ["pg_dump", "--inserts", "--no-owner", url]
        environment = {**os.environ, "PATH": programs.search_path()}
        dump = subprocess.check_output(command, env=environment, text=True)
    without_psql_commands_or_comments = re.sub(r"(?m)^(\\.*|--.*)?\n", "", dump)
    (HERE / "postgres.sql").write_text(without_psql_commands_or_comments)


if __name__ == "__main__":
    assert __version__ == HERE.name, f"This is Deskhand {__version__}."
    for recorder in (record_sqlite, record_postgres):
        with tempfile.TemporaryDirectory() as temporary:
            recorder(Path(temporary))
