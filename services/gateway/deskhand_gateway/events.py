"""The call that follows a ticket, as server-sent events."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query
from fastapi.sse import EventSourceResponse

from deskhand.features.accounts import Scope
from deskhand.features.tickets import TicketService, UnknownTicket
from deskhand.infra.store import StoreUnavailable
from deskhand_gateway.access import By, Recheck, requires_scope
from deskhand_gateway.views import View, view

MAX_STREAMS = 500
"""For each caller on each replica."""

Seconds = Annotated[float, Query(gt=0, le=600, description="How long the stream stays open.")]


def event_routes(ticket_service: TicketService) -> APIRouter:
    router = APIRouter(tags=["tickets"])
    streams = Counter[str]()

    async def admit(id: str, by: By) -> AsyncIterator[None]:
        """Check the request before the stream begins, while a refusal can have its status."""
        await ticket_service.lookup.ticket(id)
        if streams[by] >= MAX_STREAMS:
            detail = f"This key has {MAX_STREAMS} streams open, which is the limit."
            raise HTTPException(429, detail, {"Retry-After": "5"})
        streams[by] += 1
        try:
            yield
        finally:
            streams[by] -= 1

    @router.get(
        "/tickets/{id}/events",
        response_class=EventSourceResponse,
        dependencies=[Depends(admit)],
        openapi_extra=requires_scope(Scope.SUBMIT, Scope.REVIEW),
    )
    async def follow_ticket(
        id: str, recheck: Recheck, seconds: Seconds = 300
    ) -> AsyncIterator[View]:
        """Stream the whole ticket, now and on each change. If the stream ends, call again."""
        deadline = asyncio.get_running_loop().time() + seconds
        shown = None
        with suppress(StopAsyncIteration, TimeoutError, StoreUnavailable, UnknownTicket):
            async with aclosing(ticket_service.lookup.watch(id)) as states:
                ticket = await anext(states)
                while caller := await recheck():
                    if (current := view(ticket, caller)) != shown:
                        yield (shown := current)
                    async with asyncio.timeout_at(deadline):
                        ticket = await anext(states)

    return router
