import json
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from deskhand_gateway import events
from tests.harness import Client, Deployment, eventually

pytestmark = pytest.mark.slow


@asynccontextmanager
async def following(client, ticket):
    async def states(response):
        async for line in response.aiter_lines():
            if line.startswith("data: "):
                yield json.loads(line.removeprefix("data: "))

    async with client.stream("GET", f"/v1/tickets/{ticket['id']}/events") as response:
        assert response.headers["Content-Type"].startswith("text/event-stream")
        yield states(response)


async def test_a_stream_gives_the_ticket_at_once_and_again_when_it_changes(api):
    ticket = await api.ask("I am unsure")
    async with following(api, ticket) as states:
        assert (await anext(states))["draft"] == ticket["draft"]
        await api.review(ticket, "edit", reply="Mine.\n\ndata: forged\r\n\r\n.")
        assert (await anext(states))["reply"]["text"] == "Mine.\n\ndata: forged\r\n\r\n."


async def test_a_revoked_key_hears_no_more(api, client_with):
    shop = await client_with("submit")
    ticket = await shop.ask("I am unsure")
    async with following(shop, ticket) as states:
        await anext(states)
        await api.delete(f"/v1/keys/{shop.issued['id']}")
        await api.review(ticket, "approve")
        assert [state async for state in states] == []


async def test_a_key_has_a_limited_number_of_streams_and_gets_them_back(
    api, client_with, monkeypatch
):
    monkeypatch.setattr(events, "MAX_STREAMS", 1)
    shop, other = await client_with("submit"), await client_with("submit")
    ticket = await shop.ask("Hello")
    path = f"/v1/tickets/{ticket['id']}/events?seconds=0.01"
    async with following(shop, ticket):
        refused = await shop.get(path)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
        assert (await other.get(path)).text.count("data: ") == 1

    async def is_admitted():
        return (await shop.get(path)).is_success

    await eventually(is_admitted)


async def test_a_stream_ends_cleanly_when_the_gateway_stops(tmp_path):
    async with AsyncExitStack() as outlasting:
        async with Deployment({"data_dir": tmp_path}).running("gateway") as api:
            client = await outlasting.enter_async_context(Client(api.base_url))
            ticket = await api.ask("Hello", wait=0)
            states = await outlasting.enter_async_context(following(client, ticket))
            await anext(states)
        assert [state async for state in states] == []  # one that was cut off would raise
