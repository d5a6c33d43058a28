"""Assembles the console from the reviewers' and the admin pages."""

from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles

from deskhand.features.accounts import ApiKeys, AuditLog, Sessions, Users
from deskhand.features.tickets import TicketService
from deskhand.shell import Runtime
from deskhand_review import admin
from deskhand_review.admin.accounts import audit_routes, key_routes, user_routes
from deskhand_review.admin.gap_finder import GapFinder
from deskhand_review.queue.claims import ReviewClaims
from deskhand_review.queue.listing import QueueListing
from deskhand_review.reviewer.pickers import picker_routes
from deskhand_review.reviewer.queue_pages import queue_routes, ticket_list_routes
from deskhand_review.reviewer.ticket_pages import TicketPages
from deskhand_review.reviewer.trail_page import trail_routes
from deskhand_review.web.access import signed_in
from deskhand_review.web.errors import add_error_handlers, errors_as_pages
from deskhand_review.web.not_found import add_not_found_handler
from deskhand_review.web.page import ROOT
from deskhand_review.web.sign_in import sign_in_routes


def mount_console(
    app: FastAPI, runtime: Runtime, ticket_service: TicketService, gaps: GapFinder
) -> None:
    """Add the console's routes, static files and error pages to the app."""
    database, settings = runtime.database, runtime.settings.console
    app.state.sessions = sessions = Sessions(database)
    users, keys = Users(database), ApiKeys(database, runtime.settings)
    claims = ReviewClaims(database, seconds=settings.claim_seconds)
    listing = QueueListing(database, claims, overdue_minutes=settings.overdue_minutes)

    console = APIRouter(dependencies=[Depends(errors_as_pages)], include_in_schema=False)
    console.include_router(sign_in_routes(sessions, users, keys), prefix=ROOT)
    for routes in (
        queue_routes(database, listing),
        ticket_list_routes(database, ticket_service),
        TicketPages(ticket_service, listing, claims).routes(),
        picker_routes(database, ticket_service, listing),
        trail_routes(ticket_service, settings),
        user_routes(users),
        key_routes(keys),
        audit_routes(AuditLog(database)),
        admin.routes(runtime, ticket_service, gaps),
    ):
        console.include_router(routes, prefix=ROOT, dependencies=[Depends(signed_in)])
    console.get("/")(lambda: RedirectResponse(ROOT, status_code=303))
    app.include_router(console)
    app.mount(f"{ROOT}/static", StaticFiles(directory=Path(__file__).with_name("static")))
    add_error_handlers(app)
    add_not_found_handler(app)
