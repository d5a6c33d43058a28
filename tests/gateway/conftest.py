import uuid

import pytest

from tests.harness import Client
from tests.scripted import EVERYONE


@pytest.fixture(scope="session")
async def api(new_deployment):
    """Answers every ticket alone, unless it has the word "unsure"."""
    settings = {"autonomy": "threshold", "learn_from_reviews": False}
    async with (await new_deployment()).running(*EVERYONE, **settings) as client:
        yield client


@pytest.fixture
async def client_with(api):
    """Makes clients that have a new key with these scopes, and what was `issued` with it."""
    clients = []

    async def new(*scopes, name=None):
        request = {"name": name or uuid.uuid4().hex, "scopes": scopes}
        issued = await api.json("POST", "/v1/keys", json=request)
        clients.append(client := Client(api.base_url, issued["key"]))
        client.issued = issued
        return client

    yield new
    for client in clients:
        await client.aclose()
