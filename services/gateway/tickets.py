"""The ticket calls."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from pydantic import Field

from deskhand.contracts.model import Identifier
from deskhand.desk import Desk
from deskhand.desk.requests import Decision, NewMessage, NewTicket
from deskhand.services.gateway.views import Page, Ticket, Trail
from deskhand.store.tickets import TicketFilter

Wait = Annotated[
    float,
    Query(ge=0, le=60, description="Wait up to this many seconds for the ticket to come to rest."),
]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Repeating a request with the same key does nothing more.",
    ),
]


class TicketQuery(TicketFilter):
    limit: Annotated[int, Field(ge=1, le=200)] = 50
    cursor: Identifier | None = None


def ticket_routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/tickets", tags=["tickets"])

    @router.post("", status_code=201)
    async def create_ticket(
        request: NewTicket, response: Response, wait: Wait = 0, key: IdempotencyKey = None
    ) -> Ticket:
        """Accept a ticket. It is durable once this returns, even while Kafka is down."""
        ticket = await desk.open(request, key=key, wait=wait)
        response.headers["Location"] = f"/v1/tickets/{ticket.id}"
        return Ticket.of(ticket)

    @router.get("")
    async def list_tickets(query: Annotated[TicketQuery, Query()]) -> Page[Ticket]:
        """The newest first. A page can be short without being the last."""
        wanted = TicketFilter(**query.model_dump(exclude={"limit", "cursor"}))
        tickets, cursor = await desk.lookup.page(wanted, before=query.cursor, limit=query.limit)
        return Page(items=[Ticket.of(ticket) for ticket in tickets], next_cursor=cursor)

    @router.get("/{id}")
    async def get_ticket(id: str, wait: Wait = 0) -> Ticket:
        return Ticket.of(await desk.lookup.ticket(id, wait=wait))

    @router.post("/{id}/messages")
    async def add_message(
        id: str, request: NewMessage, wait: Wait = 0, key: IdempotencyKey = None
    ) -> Ticket:
        """The customer writes again. This reopens the ticket and replaces any work under way."""
        return Ticket.of(await desk.write(id, request, key=key, wait=wait))

    @router.post("/{id}/review", responses={202: {"description": "Stored, and not yet in effect."}})
    async def review_ticket(
        id: str, request: Decision, response: Response, wait: Wait = 5
    ) -> Ticket:
        """Decide on a ticket in `needs_human`. Only the first decision counts; others get 409."""
        ticket, in_effect = await desk.decide(id, request, wait=wait)
        response.status_code = 200 if in_effect else 202
        return Ticket.of(ticket)

    @router.get("/{id}/trail")
    async def get_trail(id: str) -> Trail:
        """Every message that the services have exchanged about a ticket."""
        return Trail(messages=await desk.lookup.trail(id))

    return router
