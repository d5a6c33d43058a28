"""The pages for the queue, its findings, and the list of all tickets."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from deskhand.contracts.base import Identifier
from deskhand.contracts.documents import Article
from deskhand.contracts.enums import HandoffReason, Status
from deskhand.contracts.text import Label, OptionalLabel
from deskhand.features.accounts import AuditLog
from deskhand.features.autonomy.findings import Findings
from deskhand.features.tickets import TicketService, UnknownTicket
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tickets import TicketFilter
from deskhand_review.queue.filters import QueueFilter, QueuePosition
from deskhand_review.queue.listing import QueueListing
from deskhand_review.web.access import SignedIn
from deskhand_review.web.labels import NEVER_QUEUED
from deskhand_review.web.page import ROOT, Page

PAGE_SIZE = 50
FINDINGS_SHOWN = 3
FINDINGS_COUNTED = 100

QueueQuery = Annotated[QueueFilter, Query()]


def queue_routes(database: Database, listing: QueueListing) -> APIRouter:
    router, findings = APIRouter(), Findings(database)

    @router.get("/queue")
    async def show_queue(page: SignedIn, wanted: QueueQuery) -> Response:
        queue_page = await listing.page(
            wanted, page.name, QueuePosition.parse(wanted.after) if wanted.after else None
        )
        return page.render(
            "reviewer/queue",
            wanted=wanted,
            queue_page=queue_page,
            entries=await listing.entries(queue_page.found[:PAGE_SIZE]),
            following=queue_page.following(PAGE_SIZE),
            overdue_before=listing.overdue_before,
            reasons=[reason for reason in HandoffReason if reason not in NEVER_QUEUED],
            intents=[] if page.is_live_update else await listing.intents(),
            findings=await findings.page(after=None, limit=FINDINGS_SHOWN),
            findings_total=await findings.count(at_most=FINDINGS_COUNTED),
            findings_counted=FINDINGS_COUNTED,
        )

    @router.get("/next")
    async def start_reviewing(page: SignedIn, wanted: QueueQuery) -> Response:
        return await go_to_next(page, listing, wanted, None)

    @router.post("/findings/{finding_id}")
    async def dismiss(page: SignedIn, finding_id: Label) -> Response:
        if await findings.dismiss(finding_id):
            await AuditLog(database).record(page.name, "finding.dismiss", finding_id)
        return page.redirect(f"{ROOT}/queue")

    return router


async def go_to_next(
    page: Page,
    listing: QueueListing,
    wanted: QueueFilter,
    after: QueuePosition | None,
    notice: str = "",
) -> Response:
    """Redirect to the next ticket that nobody else holds, or else back to the queue."""
    if ticket_id := await listing.claim_next(wanted, page.name, after):
        return page.redirect(f"{ROOT}/tickets/{ticket_id}{wanted.query}", notice=notice)
    notice = notice or page.gettext("There is no further ticket for you here.")
    return page.redirect(f"{ROOT}/queue{wanted.query}", notice=notice)


def ticket_list_routes(database: Database, ticket_service: TicketService) -> APIRouter:
    router = APIRouter()

    @router.get("")
    async def start(page: SignedIn) -> Response:
        """Redirect to the queue, or in an empty installation to the page that fills it."""
        tickets, _ = await ticket_service.lookup.page(TicketFilter(), before=None, limit=1)
        in_use = tickets or await Collection(database, Article).page(after=None, limit=1)
        return page.redirect(f"{ROOT}/queue" if in_use else f"{ROOT}/try")

    @router.get("/tickets")
    async def show_tickets(
        page: SignedIn,
        q: Annotated[OptionalLabel, Query()] = None,
        status: Status | Literal[""] = "",
        before: Identifier | None = None,
    ) -> Response:
        """List the tickets. `q` is the id of a ticket or of a customer."""
        with suppress(UnknownTicket):
            return page.redirect(
                f"{ROOT}/tickets/{(await ticket_service.lookup.ticket(q or '')).id}"
            )
        wanted = TicketFilter(status=status or None, customer_id=q)
        tickets, following = await ticket_service.lookup.page(
            wanted, before=before, limit=PAGE_SIZE
        )
        return page.render(
            "reviewer/tickets",
            wanted=wanted,
            tickets=tickets,
            following=following,
            statuses=list(Status),
        )

    return router
