"""Measures 1,000 tickets in flight, with the real reply agent and a fake model that takes 2 s."""

import asyncio
import json
import multiprocessing
import socket
from typing import override

from aiohttp import web

from benchmarks import systems
from benchmarks.driver import measure
from benchmarks.traffic import DigestTraffic, Json
from deskhand_reply.agent import ReplyAgent

CALL_SECONDS = 2
BODY = "Please switch the printer off, wait for a minute, and then switch it on again as usual."


class Written(DigestTraffic):
    @override
    def check(self, request: Json, ticket: Json) -> None:
        assert BODY in ticket["reply"]["text"]


def _serve_model(listener: socket.socket) -> None:
    async def complete(_: web.Request) -> web.Response:
        await asyncio.sleep(CALL_SECONDS)
        content = json.dumps({"evidence_answers_the_ticket": True, "body": BODY})
        choice = {"message": {"content": content}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice]})

    app = web.Application()
    app.router.add_post("/chat/completions", complete)
    web.run_app(app, sock=listener, backlog=1024, print=None)


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=_serve_model, args=(listener,), daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    settings = {"DESKHAND_LLM__BASE_URL": url, "DESKHAND_LLM__MODEL": "fake"}
    with systems.distributed(real=["reply"], settings=settings) as (_, deskhand):
        measure(deskhand.urls, Written(), lanes=1_000, seconds=1)  # the agents learn their pace
        rate = measure(deskhand.urls, Written(), lanes=1_000, seconds=120).tickets_per_second
    ceiling = ReplyAgent.concurrency / CALL_SECONDS
    print(f"{rate:.0f} tickets/s, {rate / ceiling:.0%} of the ceiling of {ceiling:.0f}")


if __name__ == "__main__":
    main()
