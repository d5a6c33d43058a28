"""A whole system, a customer who has left traces all over it, and one request."""

import asyncio
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from deskhand.contracts import payloads
from deskhand.contracts.envelope import Envelope
from deskhand.infra.bus import BusRecord, TracedEnvelope
from deskhand.infra.store.tables.erasures import erasures
from tests import builders, scripted
from tests.features.data_care.searching import files_with, tables_with
from tests.features.data_care.stored import change
from tests.harness import Deployment, eventually
from tests.shop import Shop

pytestmark = pytest.mark.slow

ANN = "ann-quokka"
HER_WORDS = ("quokka", "zorblat")
KETTLE = "My kettle whistles off key since the zorblat incident"
TOASTER = "The toaster burns every crumpet"
EVERYWHERE = {
    "dead_letters",
    "deliveries",
    "documents",
    "effects",
    "receipts",
    "review_queue",
    "tickets",
    "trail",
}
SHARED = "Turn the dial down."


class Knowledge(scripted.Knowledge):
    def answer(self, job):
        return builders.found(payloads.ArticlesFound, None)


SERVICES = [
    {scripted.Knowledge: Knowledge, scripted.History: "history"}.get(service, service)
    for service in scripted.EVERYONE
]


async def erased(client, **whom):
    erasure = await client.json("POST", "/v1/erasures", json=whom)

    async def finished():
        now = await client.json("GET", f"/v1/erasures/{erasure['id']}")
        return now["finished_at"] and now

    return await eventually(finished)


async def leave_traces(client):
    """Returns her reviewed ticket."""
    past = {
        "kettle": {"body": KETTLE, "resolution": "Please descale the zorblat with vinegar."},
        "toaster": {"body": TOASTER, "resolution": f"Hello Mrs Quokka,\n\n{SHARED}"},
    }
    for key, fields in past.items():
        await client.json("PUT", f"/v1/history/{key}", json={"customer_id": ANN, **fields})
    await client.json("PUT", "/v1/history/lamp", json={"body": "My lamp hums", "customer_id": "bo"})
    case = {"body": "A zorblat case", "customer_id": ANN, "expect": {"intent": "delivery"}}
    await client.json("PUT", "/v1/cases/1", json=case)
    await client.json("PUT", "/v1/orders/A-1", json=her_order("Zorblat mug"))
    await next(s for s in client.host.services if s.name == "history").catch_up()

    refund = await client.ask("Please refund order A-1", customer_id=ANN)
    assert (await client.review(refund, "approve")).json()["actions"][0]["state"] == "done"
    keyed = {"json": {"body": "Zorblat, again", "customer_id": ANN}}
    await client.json("POST", "/v1/tickets?wait=30", headers={"Idempotency-Key": ANN}, **keyed)
    reviewed = await client.ask("Where do I park a zorblat? " * 400, customer_id=ANN)
    await client.review(reviewed, "edit", reply="Beside the quokka.")
    garbled = BusRecord("orchestrator", reviewed["id"], b"{zorblat", {})
    await client.host.runtime.bus.transport.publish([garbled])
    return reviewed


def her_order(item, customer_id=ANN):
    order = builders.order("A-1", item, customer_id=customer_id, today=datetime.now(UTC))
    return order.model_dump(mode="json")


async def test_nothing_of_an_erased_customer_is_left_and_nothing_of_another_is_lost(
    deployment, embedder
):
    async with Shop().running() as shop:
        url = shop.settings["actions_url"]
        deaf = {"url": f"{url}-unknown", "secret": "a" * 32}
        settings = {"shop": {"actions_url": url}, "webhooks": {"endpoints": {"crm": deaf}}}
        async with deployment.running(*SERVICES, **settings) as client:
            runtime = client.host.runtime
            database, folder = runtime.database, runtime.settings.data_dir
            hers = await leave_traces(client)
            first_message = Envelope.model_validate((await client.trail(hers))[0])
            waiting = await client.ask("My kettle whistles off key", customer_id="bo")
            assert "zorblat" in waiting["draft"]["text"]
            answered = await client.ask(TOASTER, customer_id="cy")
            assert SHARED in (await client.review(answered, "approve")).json()["reply"]["text"]

            async def is_everywhere():
                tried = "tickets" in await tables_with(database, "zorblat case")
                return tried and await tables_with(database, *HER_WORDS) >= EVERYWHERE

            async def is_nowhere():
                await change(database, update(erasures).values(due_at=datetime.now(UTC)))
                return not await tables_with(database, *HER_WORDS)

            await eventually(is_everywhere)
            assert database.is_postgres or files_with(folder, *HER_WORDS)

            erasure = await erased(client, customer_id=ANN)

            assert erasure["documents"] >= 5
            assert await tables_with(database, *HER_WORDS) == set()
            assert files_with(folder, *HER_WORDS) == set()
            assert (await client.get(f"/v1/tickets/{hers['id']}")).status_code == 404
            assert await tables_with(database, hers["id"]) <= {"erased_tickets", "documents"}
            audit = (await client.json("GET", f"/v1/audit?subject={erasure['id']}"))["items"]
            assert (audit[-1]["action"], audit[-1]["by"]) == ("erasure.request", "key:admin")
            assert audit[0]["action"] == "erasure.finish"

            # The others keep their tickets, and what was sent to them.
            assert SHARED in (await client.ticket(answered))["reply"]["text"]
            assert (await client.json("GET", "/v1/history/lamp"))["body"] == "My lamp hums"
            waiting = await client.ticket(waiting)
            assert (waiting["stage"], waiting["draft"]) == ("needs_human", None)
            assert await client.trail(waiting)
            assert (await client.review(waiting, "edit", reply="Sorry.")).status_code == 200

            # The order cannot be refunded again, even if it comes back under another name.
            await client.json("PUT", "/v1/orders/A-1", json=her_order("Mug", "ann-again"))
            again = await client.ask("Please refund order A-1", customer_id="ann-again")
            assert (again["claim"]["granted"], len(shop.booked)) == (False, 1)

            # A message that is delivered again leaves nothing. The next one shows that it is past.
            await runtime.bus.send([TracedEnvelope(first_message, "")])
            await client.ask("Anybody there?")
            await eventually(is_nowhere)


async def test_a_ticket_in_flight_is_erased_and_its_late_answer_dropped(tmp_path):

    asked, go_on = asyncio.Event(), asyncio.Event()

    class Slow(scripted.Intent):
        async def execute(self, jobs):
            asked.set()
            await go_on.wait()
            return await super().execute(jobs)

    services = (Slow, scripted.Knowledge, "gateway", "orchestrator", "reply", "compliance")
    deployment = Deployment({"data_dir": tmp_path})
    async with deployment.running(*services, scripted.History, "orders", "review") as client:
        ticket = await client.ask("A zorblat with no name", wait=0)
        await asked.wait()
        assert (await erased(client, ticket_id=ticket["id"]))["tickets"] == 1
        go_on.set()
        again = builders.envelope(builders.wrote(ticket["body"]), conversation_id=ticket["id"])
        await change(client.host.runtime.database, update(erasures).values(due_at=None))  # no sweep
        await client.host.runtime.bus.send([TracedEnvelope(again, "")])
        assert (await client.ask("Anybody there?"))["stage"] == "needs_human"
        assert await tables_with(client.host.runtime.database, "zorblat") == set()

        for wrong in ({}, {"customer_id": " "}, {"customer_id": "a", "ticket_id": ticket["id"]}):
            assert (await client.post("/v1/erasures", json=wrong)).status_code == 422
        assert (await client.get(f"/v1/erasures/{'0' * 32}")).status_code == 404
        assert len((await client.json("GET", "/v1/erasures"))["items"]) == 1
