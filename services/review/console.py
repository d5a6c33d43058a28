"""Puts the console's pages together."""

from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles

from deskhand.accounts import ApiKeys, AuditLog, Sessions, Users
from deskhand.desk import Desk
from deskhand.services.review import operations
from deskhand.services.review.access import signed_in
from deskhand.services.review.account_pages import audit_routes, key_routes, user_routes
from deskhand.services.review.choices import choice_routes
from deskhand.services.review.claims import Claims
from deskhand.services.review.listing import Listing
from deskhand.services.review.operations.gap_watch import GapWatch
from deskhand.services.review.pages import ROOT
from deskhand.services.review.problems import as_pages, show_problems
from deskhand.services.review.queue_pages import list_routes, queue_routes
from deskhand.services.review.sign_in import sign_in_routes
from deskhand.services.review.strays import show_strays
from deskhand.services.review.ticket_pages import TicketPages
from deskhand.services.review.trail_page import trail_routes
from deskhand.shell import Runtime


def mount_console(app: FastAPI, runtime: Runtime, desk: Desk, gaps: GapWatch) -> None:
    database, settings = runtime.database, runtime.settings.console
    app.state.sessions = sessions = Sessions(database)
    users, keys = Users(database), ApiKeys(database, runtime.settings)
    claims = Claims(database, seconds=settings.claim_seconds)
    listing = Listing(database, claims, overdue_minutes=settings.overdue_minutes)

    console = APIRouter(dependencies=[Depends(as_pages)], include_in_schema=False)
    console.include_router(sign_in_routes(sessions, users, keys), prefix=ROOT)
    for routes in (
        queue_routes(database, listing),
        list_routes(database, desk),
        TicketPages(desk, listing, claims).routes(),
        choice_routes(database, desk, listing),
        trail_routes(desk, settings),
        user_routes(users),
        key_routes(keys),
        audit_routes(AuditLog(database)),
        operations.routes(runtime, desk, gaps),
    ):
        console.include_router(routes, prefix=ROOT, dependencies=[Depends(signed_in)])
    console.get("/")(lambda: RedirectResponse(ROOT, status_code=303))
    app.include_router(console)
    app.mount(f"{ROOT}/static", StaticFiles(directory=Path(__file__).with_name("static")))
    show_problems(app)
    show_strays(app)
