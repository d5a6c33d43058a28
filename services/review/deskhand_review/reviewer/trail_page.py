"""The page that shows the agents' messages about a ticket."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response

from deskhand.features.tickets import TicketService
from deskhand.infra.settings.console import ConsoleSettings
from deskhand.infra.telemetry import trace_id
from deskhand_review.reviewer.outcome_summary import outcome_summary
from deskhand_review.reviewer.trail_view import sequence_diagram, trail_rows
from deskhand_review.web.access import SignedIn

PAGE_SIZE = 150


def trail_routes(ticket_service: TicketService, settings: ConsoleSettings) -> APIRouter:
    router = APIRouter()
    jaeger = settings.jaeger_url and str(settings.jaeger_url).rstrip("/")

    @router.get("/tickets/{ticket_id}/trail")
    async def show_trail(
        page: SignedIn, ticket_id: str, after: Annotated[int, Query(ge=0)] = 0
    ) -> Response:
        # Both look the ticket up. Asked for together, they share that read.
        ticket, trail = await asyncio.gather(
            ticket_service.lookup.ticket(ticket_id), ticket_service.lookup.trail(ticket_id)
        )
        end, trace = after + PAGE_SIZE, trace_id(ticket.traceparent)
        shown = trail_rows(trail)[after:end]
        return page.render(
            "reviewer/trail",
            ticket=ticket,
            summary=outcome_summary(ticket, trail, page.translator),
            steps=shown,
            diagram=sequence_diagram(shown),
            total=len(trail),
            following=end if end < len(trail) else None,
            trace_id=trace,
            trace_url=jaeger and f"{jaeger}/trace/{trace}",
        )

    return router
