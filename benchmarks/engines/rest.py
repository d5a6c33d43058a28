"""Deskhand, through its REST API: one POST per ticket, which returns once the ticket rests."""

import itertools
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from benchmarks.driver import OneTicket
from benchmarks.workload import Result, check, new_ticket


@asynccontextmanager
async def trivial(url: str, key: str) -> AsyncIterator[OneTicket]:
    async with _poster(url, key) as post:

        async def one_ticket() -> None:
            ticket = await post(body := new_ticket())
            check(body, Result(ticket["reply"]["text"], ticket["similar"][0]["title"]))

        yield one_ticket


@asynccontextmanager
async def real(url: str, key: str, bodies: Sequence[str]) -> AsyncIterator[OneTicket]:
    questions = itertools.cycle(bodies)
    async with _poster(url, key) as post:

        async def one_ticket() -> None:
            ticket = await post(next(questions))
            if not (ticket["reply"] or ticket["handoff_reason"] not in (None, "step_failed")):
                raise AssertionError(f"the ticket {ticket['id']} did not come to rest properly")

        yield one_ticket


@asynccontextmanager
async def _poster(url: str, key: str) -> AsyncIterator[Callable[[str], Awaitable[Any]]]:
    async with aiohttp.ClientSession(
        url,
        headers={"Authorization": f"Bearer {key}"},
        connector=aiohttp.TCPConnector(limit=0),
        raise_for_status=True,
    ) as session:

        async def post(body: str) -> Any:
            async with session.post("/v1/tickets?wait=60", json={"body": body}) as response:
                return await response.json()

        yield post
