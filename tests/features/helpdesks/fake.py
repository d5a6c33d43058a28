"""What the fake helpdesks share: conversations, a loopback server, and a bad network."""

import asyncio
import itertools
import json
from collections import deque
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import httpx
from aiohttp import web

from tests.harness import eventually

SECRET, TOKEN = "a-secret-of-some-length", "a-token"


@dataclass
class Conversation:
    id: int
    status: str
    customer: dict
    messages: list = field(default_factory=list)
    replies: list = field(default_factory=list)
    """The texts from the API that reached the customer."""
    notes: list = field(default_factory=list)
    faults: deque = field(default_factory=deque)
    """What befalls the next calls that post a message: "drop before", "drop after" or a status."""
    unreported: bool = False
    """The helpdesk's calls about it are lost for good."""
    stormy: bool = False
    """Both sides' first tries are lost, and what was reported comes again, also late."""
    reports: list = field(default_factory=list)
    tried: set = field(default_factory=set)
    extra: dict = field(default_factory=dict)

    async def replied(self, count):
        await eventually(lambda: len(self.replies) >= count)
        return self.replies[count - 1]

    async def noted(self, count=1):
        await eventually(lambda: len(self.notes) >= count)
        return self.notes[count - 1]


class Fake:
    def __init__(self):
        self.conversations, self.ids = {}, itertools.count(100)
        self.gateway = None
        self._reporting = set()

    def begin(self, status, customer, extra, **traits):
        conversation = Conversation(next(self.ids), status, customer, extra=extra, **traits)
        self.conversations[conversation.id] = conversation
        return conversation

    async def call(self, payload, headers=None):
        body = json.dumps(payload).encode()
        url = f"{self.gateway}/hooks/{self.name}"
        return await self._client.post(url, content=body, headers=headers or self.sign(body))

    async def report(self, conversation, payload):
        if conversation.unreported:
            return
        calls = [payload]
        if conversation.stormy:
            await self._break_off(payload)
            calls += [payload, *conversation.reports[-3:], *conversation.reports[:1]]
        conversation.reports.append(payload)
        answers = await asyncio.gather(*map(self.call, calls))
        assert {answer.status_code for answer in answers} == {204}

    def report_later(self, conversation, payload):
        self._reporting.add(asyncio.create_task(self.report(conversation, payload)))

    async def quiet(self):
        while self._reporting:
            await self._reporting.pop()

    async def _break_off(self, payload):
        """The whole request goes out, and the connection drops before the answer."""
        body, url = json.dumps(payload).encode(), httpx.URL(self.gateway)
        headers = {"Host": url.host, "Content-Length": len(body), **self.sign(body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        _, writer = await asyncio.open_connection(url.host, url.port)
        writer.write(f"POST /hooks/{self.name} HTTP/1.1\r\n{head}\r\n".encode() + body)
        writer.close()
        await writer.wait_closed()

    @web.middleware
    async def _network(self, request, handler):
        if not self.authorised(request.headers):
            raise web.HTTPUnauthorized
        sent = await request.json() if request.can_read_body else {}
        conversation = self.conversations.get(
            int(request.match_info.get("id") or sent["ticket_id"])
        )
        posts = request.path.endswith(("/messages", "/ticket_articles"))
        fault = conversation.faults.popleft() if posts and conversation.faults else None
        call = (request.method, request.path, json.dumps(sent))
        if conversation.stormy and call not in conversation.tried:
            conversation.tried.add(call)
            fault = fault or ("drop before" if len(conversation.tried) % 2 else "drop after")
        elif conversation.stormy and not posts:
            await handler(request)
        if isinstance(fault, int):
            return web.json_response({}, status=fault)
        answer = web.Response() if fault == "drop before" else await handler(request)
        if fault:
            request.transport.abort()
        return answer

    @asynccontextmanager
    async def running(self):
        app = web.Application(middlewares=[self._network])
        app.add_routes(self.routes())
        async with serving(app) as url, httpx.AsyncClient(timeout=30) as self._client:
            self.settings = {"url": url, "token": TOKEN, "secret": SECRET, **self.own_settings}
            yield self


@asynccontextmanager
async def serving(app):
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
