"""Endpoints on loopback that check signatures with the specification's own library."""

import asyncio
import base64
from collections import defaultdict, deque
from contextlib import asynccontextmanager

from aiohttp import web
from standardwebhooks import Webhook

from tests.features.helpdesks.fake import serving

SECRET, OLD_SECRET = (f"whsec_{base64.b64encode(bytes([n]) * 32).decode()}" for n in (1, 2))


class Receiver:
    def __init__(self):
        self.revived = asyncio.Event()
        self.calls = defaultdict(list)
        """By endpoint: each event, with its `id` and the `status` that it was answered with."""
        self.statuses = defaultdict(deque)
        """By subject: the next answers of the endpoint "all"."""

    def endpoint(self, name, **settings):
        return {"url": f"{self.url}/{name}", "secret": SECRET, **settings}

    def about(self, ticket, name="all"):
        return [call for call in self.calls[name] if call["data"]["id"] == ticket["id"]]

    async def _receive(self, request):
        name = request.match_info["name"]
        verifier = Webhook(OLD_SECRET if name == "replies" else SECRET)
        event = verifier.verify(await request.read(), dict(request.headers))
        if name == "dead":
            await self.revived.wait()
        planned = self.statuses[event["data"]["subject"]]
        status = planned.popleft() if planned and name == "all" else 200
        self.calls[name].append({**event, "id": request.headers["webhook-id"], "status": status})
        return web.Response(status=status, headers={"Retry-After": "600"} if status == 429 else {})

    @asynccontextmanager
    async def running(self):
        app = web.Application()
        app.router.add_post("/{name}", self._receive)
        async with serving(app) as self.url:
            yield self
