"""The ticket calls."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from deskhand.contracts.base import Identifier
from deskhand.features.accounts import Scope
from deskhand.features.tickets import TicketService
from deskhand.features.tickets.requests import Decision, Feedback, NewMessage, NewTicket
from deskhand.infra.store.tickets import TicketFilter
from deskhand_gateway.access import By, Calling, requires_scope
from deskhand_gateway.parameters import IdempotencyKey, Wait, caller_scoped_key
from deskhand_gateway.views import Page, Ticket, Trail, View, view


class TicketQuery(TicketFilter):
    limit: Annotated[int, Field(ge=1, le=200)] = 50
    cursor: Identifier | None = None


def customer_routes(ticket_service: TicketService) -> APIRouter:
    """Return the routes that act on a customer's behalf."""
    router = APIRouter(prefix="/tickets", tags=["tickets"])

    @router.post("", status_code=201, openapi_extra=requires_scope(Scope.SUBMIT))
    async def create_ticket(
        request: NewTicket,
        response: Response,
        caller: Calling,
        key: IdempotencyKey = None,
        wait: Wait = 0,
    ) -> View:
        """Accept a ticket. It is durable once this returns, even while Kafka is down."""
        ticket = await ticket_service.open(request, key=caller_scoped_key(caller, key), wait=wait)
        response.headers["Location"] = f"/v1/tickets/{ticket.id}"
        return view(ticket, caller)

    @router.get("/{id}", openapi_extra=requires_scope(Scope.SUBMIT, Scope.REVIEW))
    async def get_ticket(id: str, caller: Calling, wait: Wait = 0) -> View:
        return view(await ticket_service.lookup.ticket(id, wait=wait), caller)

    @router.post("/{id}/messages", openapi_extra=requires_scope(Scope.SUBMIT))
    async def add_message(
        id: str, request: NewMessage, caller: Calling, key: IdempotencyKey = None, wait: Wait = 0
    ) -> View:
        """Add a customer's message. This reopens the ticket and replaces any work under way."""
        return view(
            await ticket_service.write(id, request, key=caller_scoped_key(caller, key), wait=wait),
            caller,
        )

    @router.post("/{id}/feedback", openapi_extra=requires_scope(Scope.SUBMIT))
    async def give_feedback(id: str, request: Feedback, caller: Calling, wait: Wait = 5) -> View:
        """Record what the customer thinks of the latest answer. A later opinion replaces it."""
        return view(await ticket_service.rate(id, request, wait=wait), caller)

    return router


def reviewer_routes(ticket_service: TicketService) -> APIRouter:
    router = APIRouter(prefix="/tickets", tags=["tickets"])
    reviewers = requires_scope(Scope.REVIEW)

    @router.get("", openapi_extra=reviewers)
    async def list_tickets(query: Annotated[TicketQuery, Query()]) -> Page[Ticket]:
        """List tickets, the newest first. A page can be short, or empty, and not the last."""
        wanted = TicketFilter(**query.model_dump(exclude={"limit", "cursor"}))
        tickets, cursor = await ticket_service.lookup.page(
            wanted, before=query.cursor, limit=query.limit
        )
        return Page(items=[Ticket.of(ticket) for ticket in tickets], next_cursor=cursor)

    @router.post(
        "/{id}/review",
        responses={202: {"description": "Stored, and not yet in effect.", "model": Ticket}},
        openapi_extra=reviewers,
    )
    async def review_ticket(
        id: str, request: Decision, response: Response, by: By, wait: Wait = 5
    ) -> Ticket:
        """Decide on a ticket in `needs_human`. Only the first decision counts; others get 409."""
        ticket, in_effect = await ticket_service.decide(id, request, by=by, wait=wait)
        response.status_code = 200 if in_effect else 202
        return Ticket.of(ticket)

    @router.post(
        "/{id}/take-over",
        responses={202: {"description": "Stored, and not yet in effect.", "model": Ticket}},
        openapi_extra=reviewers,
    )
    async def take_over_ticket(id: str, response: Response, by: By, wait: Wait = 5) -> Ticket:
        """Leave the ticket to a person elsewhere. Work is dropped, and nothing more is sent."""
        ticket = await ticket_service.take_over(id, by=by, wait=wait)
        response.status_code = 200 if ticket.taken_over_by else 202
        return Ticket.of(ticket)

    @router.get("/{id}/trail", openapi_extra=reviewers)
    async def get_trail(id: str) -> Trail:
        """Get every message that the services have exchanged about a ticket."""
        return Trail(messages=await ticket_service.lookup.trail(id))

    return router
