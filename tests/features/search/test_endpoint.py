"""Embeddings from an OpenAI-compatible server, which is faked on loopback."""

import asyncio
import zlib

import numpy as np
import pytest
from aiohttp import web

from deskhand.contracts.documents import PastTicket
from deskhand.features.search import learning_agent
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.embeddings.remote_model import EndpointDown, EndpointFailed
from deskhand.infra.settings import EmbeddingSettings
from deskhand.infra.store.documents import Collection
from tests.features.search.tasks import ask
from tests.harness import eventually


class Server:
    """Gives each word a dimension. `fault` is a status, "drip", or a change to the data."""

    def __init__(self):
        self.dimensions, self.fault, self.requests = 4_096, None, []

    async def embeddings(self, request):
        texts = (await request.json())["input"]
        self.requests.append((request.headers.get("Authorization"), texts))
        if isinstance(self.fault, int):
            return web.Response(status=self.fault, text=f"We refuse {texts}")
        if self.fault == "drip":
            await (response := web.StreamResponse()).prepare(request)
            for _ in range(200):
                await response.write(b"\n")
                await asyncio.sleep(0.05)
        data = [{"index": n, "embedding": self._vector(text)} for n, text in enumerate(texts)]
        return web.json_response({"data": self.fault(data) if self.fault else data[::-1]})

    def _vector(self, text):
        words = [zlib.crc32(word.encode()) % self.dimensions for word in text.split()]
        return np.bincount(words, minlength=self.dimensions).tolist()


@pytest.fixture
async def server():
    server, app = Server(), web.Application()
    app.router.add_post("/v1/embeddings", server.embeddings)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    server.settings = {"base_url": f"http://127.0.0.1:{runner.addresses[0][1]}/v1", "model": "fake"}
    yield server
    await runner.cleanup()


async def connect(server, **more):
    return await asyncio.to_thread(Embedder, EmbeddingSettings(**server.settings | more))


async def test_texts_go_masked_and_in_batches_and_come_back_in_order(server):
    embedder = await connect(server, batch_size=2, api_key="key", max_characters=20)
    texts = ["late parcel", "Write to ann.lee@example.com today", "late parcel"]
    first, second, third = await asyncio.to_thread(embedder.embed, texts)
    assert server.requests[1:] == [
        ("Bearer key", ["late parcel", "Write to [EMAIL] tod"]),
        ("Bearer key", ["late parcel"]),
    ]
    assert (first @ third, first @ second) == pytest.approx((1, 0))
    assert len(embedder.pack(first).vector) == 2 * 4_096
    assert embedder.identity != (await connect(server, model="other", max_characters=20)).identity


def with_vector(vector):
    return lambda data: [item | {"embedding": vector} for item in data]


@pytest.mark.parametrize(
    ("fault", "failure", "message"),
    [
        (401, EndpointFailed, "401. Check embedding.api_key"),
        (429, EndpointDown, "429"),
        (503, EndpointDown, "503"),
        ("drip", EndpointDown, "longer than 1 s"),
        (lambda data: data[:1], EndpointFailed, "for each text"),
        (with_vector([float("nan")]), EndpointFailed, "did not answer with embeddings"),
        (with_vector([0] * 4_096), EndpointFailed, "empty vector"),
        (with_vector([1] * 8), EndpointFailed, "now gives 8 dimensions"),
        (with_vector([1] * 4_097), EndpointFailed, "the limit is 4096"),
    ],
)
async def test_a_failure_names_its_cause_and_not_the_text(server, fault, failure, message):
    embedder = await connect(server, timeout=1 if fault == "drip" else 60)
    server.fault = fault
    with pytest.raises(EndpointFailed, match=message) as raised:
        await asyncio.to_thread(embedder.embed, ["secret", "other"])
    assert (raised.type, "secret" in str(raised.value)) == (failure, False)


async def test_an_outage_delays_the_start_and_the_learning_and_spoils_nothing(
    server, deployment, database, monkeypatch
):
    monkeypatch.setattr(learning_agent, "OUTAGE_PAUSE_SECONDS", 0.05)
    history, server.fault = Collection(database, PastTicket), 503

    async def recover():
        refused = len(server.requests)
        await eventually(lambda: len(server.requests) > refused + 1)
        cached = await history.cached_vectors(["h"])
        server.fault = None
        return cached

    starting = asyncio.create_task(recover())
    async with deployment.running("history", embedding=server.settings) as client:
        await starting
        [archivist], server.fault = client.host.services, 503
        await history.put([PastTicket(id="h", body="late parcel")])
        assert "answered 503" in (await ask(archivist, "late parcel")).detail
        assert await recover() == {}
        await archivist.catch_up()
        assert (await ask(archivist, "late parcel")).hits[0].score > 0.99
