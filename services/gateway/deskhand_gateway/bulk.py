"""The call that opens many tickets. Each stands or falls alone, and they share their commits."""

import asyncio
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from deskhand.contracts.base import Contract, describe_errors
from deskhand.contracts.refusal import Refusal
from deskhand.contracts.text import OptionalLabel
from deskhand.features.accounts import Caller, Scope
from deskhand.features.tickets import TicketService
from deskhand.features.tickets.requests import NewTicket
from deskhand.infra.store import StoreUnavailable
from deskhand_gateway.access import Calling, requires_scope
from deskhand_gateway.parameters import IdempotencyKey, Wait, caller_scoped_key
from deskhand_gateway.views import View, view

MAX_TICKETS = 500
UNAVAILABLE = "The database is unavailable. Try again, with the same idempotency key if any."


class BulkTicket(NewTicket):
    idempotency_key: OptionalLabel = None
    """As the header of a single call. By default the bulk call's header, a colon and the index."""


def _validate_or_error(item: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(item)
    except ValidationError as error:
        return error


class BulkRequest(Contract):
    tickets: Annotated[
        list[Annotated[BulkTicket, WrapValidator(_validate_or_error)]],
        Field(max_length=MAX_TICKETS),
    ]


class BulkResult(Contract):
    status: int
    """What the call for this one ticket would have answered."""
    ticket: View | None = None
    error: str | None = None


class BulkResults(Contract):
    accepted: int
    refused: int
    results: list[BulkResult]
    """In the order of the request."""


def bulk_routes(ticket_service: TicketService) -> APIRouter:
    router = APIRouter(tags=["tickets"])

    async def open_one(
        item: BulkTicket | ValidationError, caller: Caller, default_key: str | None, wait: float
    ) -> BulkResult:
        if isinstance(item, ValidationError):
            return BulkResult(
                status=HTTPStatus.UNPROCESSABLE_ENTITY, error=describe_errors(item.errors())
            )
        key = caller_scoped_key(caller, item.idempotency_key or default_key)
        request = NewTicket(**item.model_dump(exclude={"idempotency_key"}, exclude_unset=True))
        try:
            ticket = await ticket_service.open(request, key=key, wait=wait)
        except Refusal as refusal:
            return BulkResult(status=refusal.status, error=str(refusal))
        except StoreUnavailable:
            return BulkResult(status=HTTPStatus.SERVICE_UNAVAILABLE, error=UNAVAILABLE)
        return BulkResult(status=HTTPStatus.CREATED, ticket=view(ticket, caller))

    @router.post("/tickets/bulk", openapi_extra=requires_scope(Scope.SUBMIT))
    async def create_tickets(
        request: BulkRequest, caller: Calling, key: IdempotencyKey = None, wait: Wait = 0
    ) -> BulkResults:
        """Accept up to 500 tickets. The answer is 200 even if some are refused: read `results`."""
        results = await asyncio.gather(
            *(
                open_one(item, caller, key and f"{key}:{index}", wait)
                for index, item in enumerate(request.tickets)
            )
        )
        accepted = sum(result.ticket is not None for result in results)
        return BulkResults(accepted=accepted, refused=len(results) - accepted, results=results)

    return router
