"""A key that only submits tickets sees nothing that a customer may not."""

import json

import pytest

from tests.gateway.test_tickets import with_key

pytestmark = pytest.mark.slow

TICKET = {"id", "status", "stage", "subject", "body", "customer_id", "created_at", "updated_at"}
TICKET |= {"turn", "feedback", "messages", "reply"}


async def test_no_answer_to_such_a_key_holds_anything_internal(api, client_with):
    shop = await client_with("submit")
    waiting = (await with_key(shop, "first", "I am unsure")).json()
    path = f"/v1/tickets/{waiting['id']}"
    bulk = await shop.json(
        "POST", "/v1/tickets/bulk?wait=30", json={"tickets": [{"body": "unsure"}]}
    )
    before = [
        waiting,
        (await with_key(shop, "first", "I am unsure")).json(),
        bulk["results"][0]["ticket"],
        await shop.write(waiting, "Still unsure"),
        await shop.ticket(waiting, wait=30),
        json.loads((await shop.get(f"{path}/events?seconds=0.01")).text.removeprefix("data: ")),
    ]
    assert {(ticket["stage"], ticket["reply"]) for ticket in before} == {("needs_human", None)}
    draft = (await api.ticket(waiting))["draft"]
    assert json.dumps(draft["text"]) not in json.dumps(before)

    await api.review(waiting, "approve")
    after = await shop.json("POST", f"{path}/feedback?wait=30", json={"helpful": True})
    assert after["reply"] == {"text": draft["text"], "automatic": False}
    for ticket in (*before, after, await shop.ask("Hello", wait=0)):
        assert ticket.keys() == TICKET
        fields = {field for message in ticket["messages"] for field in message}
        assert fields == {"author", "text", "asks", "options", "at"}


async def test_an_idempotency_key_reaches_only_the_tickets_of_its_own_caller(client_with):
    shop, other = await client_with("submit"), await client_with("submit")
    successor = await client_with("submit", name=shop.issued["name"])
    first = (await with_key(shop, "mail-1")).json()
    assert (await with_key(other, "mail-1")).json()["id"] != first["id"]
    assert (await with_key(successor, "mail-1")).json()["id"] == first["id"]
    await with_key(shop, "mail-2")
    assert (await with_key(other, "mail-2", "Other words")).status_code == 201
