"""The calls that helpdesks make, and the log of what was sent out."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import ValidationError

from deskhand.contracts.base import Identifier, describe_errors
from deskhand.features.accounts import AuditLog
from deskhand.features.deliveries.log import DeliveryFilter, DeliveryLog, LoggedDelivery
from deskhand.features.helpdesks import connectors
from deskhand.features.helpdesks.inbox import Inbox
from deskhand.features.tickets import TicketService
from deskhand.infra.store import StoreUnavailable
from deskhand.shell import Runtime
from deskhand.shell.http_errors import PROBLEM_RESPONSES
from deskhand_gateway.access import By
from deskhand_gateway.views import Limit, Page, page_of

NO_SUCH_DELIVERY = "There is no delivery with this id."


class DeliveryQuery(DeliveryFilter):
    limit: Limit = 50
    cursor: Identifier | None = None


def hook_routes(runtime: Runtime, ticket_service: TicketService) -> APIRouter:
    """Return the routes for helpdesks' webhooks, which take a signature in place of an API key."""
    router = APIRouter(tags=["helpdesks"], responses=PROBLEM_RESPONSES)
    inboxes = {
        connector.name: Inbox(connector, ticket_service, runtime.database)
        for connector in connectors(runtime.settings.helpdesks)
    }

    @router.post("/hooks/{helpdesk}", status_code=204)
    async def hear_from_helpdesk(helpdesk: str, request: Request) -> None:
        """Receive a webhook from `chatwoot` or `zammad`, with its own payload and signature."""
        inbox, body = inboxes.get(helpdesk), await request.body()
        if not (inbox and inbox.connector.has_valid_signature(request.headers, body)):
            raise HTTPException(401, "The signature is wrong, or this helpdesk is not configured.")
        try:
            event = inbox.connector.parse_event(body)
        except ValidationError as error:
            raise HTTPException(422, describe_errors(error.errors())) from None
        except ValueError as error:
            raise HTTPException(422, str(error)) from None
        try:
            if event:
                await inbox.handle(event)
        except StoreUnavailable:  # Chatwoot calls again after a 500, but not after a 503
            raise HTTPException(500, "The database is unavailable. Try again.") from None

    return router


def delivery_routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(tags=["deliveries"])
    log, audit = DeliveryLog(runtime.database), AuditLog(runtime.database)

    @router.get("/deliveries")
    async def list_deliveries(query: Annotated[DeliveryQuery, Query()]) -> Page[LoggedDelivery]:
        """List what was sent to webhooks and helpdesks, or is to be, the newest first."""
        found = await log.page(query, before=query.cursor, limit=query.limit + 1)
        return page_of(found, query.limit)

    @router.get("/deliveries/{id}")
    async def get_delivery(id: Identifier) -> LoggedDelivery:
        if delivery := await log.find(id):
            return delivery
        raise HTTPException(404, NO_SUCH_DELIVERY)

    @router.post("/deliveries/{id}/retry", status_code=202)
    async def retry_delivery(id: Identifier, by: By) -> None:
        """Try a failed or pending delivery now."""
        delivery = await get_delivery(id)
        if not await log.retry(delivery):
            raise HTTPException(409, "Only a failed or pending delivery can be tried again.")
        await audit.record(by, "delivery.retry", id, delivery.destination)

    return router
