"""Runs real services inside the test's process, behind a real HTTP port."""

import asyncio
import inspect
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import httpx

from deskhand.cli.hosting import new_host
from deskhand.cli.service_loader import BUILT_IN, service_class
from deskhand.infra.settings import Settings
from deskhand.shell import Runtime
from deskhand.shell.host import listen

KEY = "test-key"
PATIENCE = 30


class Client(httpx.AsyncClient):
    def __init__(self, url, key=KEY):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=70)

    async def json(self, method, path, **options):
        response = await self.request(method, path, **options)
        assert response.is_success, response.text
        return response.json()

    async def ask(self, body, *, wait=PATIENCE, **fields):
        return await self.json("POST", f"/v1/tickets?wait={wait}", json={"body": body, **fields})

    async def ask_past_audits(self, body, **fields):
        """Under earned autonomy, any ticket may be drawn for review."""
        while (ticket := await self.ask(body, **fields))["handoff_reason"] == "audit":
            pass
        return ticket

    async def ticket(self, ticket, *, wait=0):
        return await self.json("GET", f"/v1/tickets/{ticket['id']}?wait={wait}")

    async def write(self, ticket, body, *, wait=PATIENCE):
        path = f"/v1/tickets/{ticket['id']}/messages?wait={wait}"
        return await self.json("POST", path, json={"body": body})

    async def review(self, ticket, decision, **fields):
        path = f"/v1/tickets/{ticket['id']}/review?wait={PATIENCE}"
        return await self.post(path, json={"decision": decision, **fields})

    @asynccontextmanager
    async def joined_by(self, service_class):
        """One more service on the same bus, for a while."""
        runtime = self.host.runtime
        service = service_class(runtime)
        runtime.observer.register(service.address)
        await service.prepare()
        await service.load()
        await service.join()
        async with AsyncExitStack() as loops:
            for loop in service.loops():
                await loops.enter_async_context(background(loop))
            yield

    async def trail(self, ticket):
        return (await self.json("GET", f"/v1/tickets/{ticket['id']}/trail"))["messages"]


class Deployment:
    """A database and a bus, on which processes' worth of services come and go."""

    def __init__(self, settings):
        self._settings = settings

    def settings(self, **overrides):
        """Nothing is sampled at random, unless a test asks for it."""
        defaults = {"api_key": KEY, "autonomy": "threshold" if overrides.get("demo") else "off"}
        return Settings(**{**defaults, "inspection_share": 0, **self._settings, **overrides})

    @asynccontextmanager
    async def running(self, *services, **overrides):
        """Services by name or class, by default all. Gives a client that also has the `host`."""
        classes = [service_class(s) if isinstance(s, str) else s for s in services or BUILT_IN]
        host = new_host(Runtime(self.settings(**overrides)), classes)

        async def serve(listener):
            async with host.running(listener):
                await asyncio.Future()

        with listen("127.0.0.1", 0) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            async with background(serve(listener)) as serving, Client(url) as client:
                await eventually(lambda: host.ready.is_set() or serving.done(), within=120)
                assert not serving.done()
                client.host = host
                yield client


@asynccontextmanager
async def background(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield task
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def eventually(condition, *, within=PATIENCE):
    """The first true value that `condition`, which may be async, returns."""
    async with asyncio.timeout(within):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.05)


def kinds(trail):
    return [message["payload"]["kind"] for message in trail]
