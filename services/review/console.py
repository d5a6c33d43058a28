"""Puts the console's pages together."""

import time
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Form, Query, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError

from deskhand.accounts import ApiKeys, Sessions, Users
from deskhand.contracts.model import describe
from deskhand.contracts.text import Label
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import Stage
from deskhand.desk import Desk, Refusal, UnknownTicket
from deskhand.services.review import operations
from deskhand.services.review.access import SignedIn, signed_in
from deskhand.services.review.form import DecisionForm
from deskhand.services.review.pages import ROOT, Page
from deskhand.services.review.problems import as_pages, show_problems
from deskhand.services.review.queue import ReviewQueue
from deskhand.services.review.sign_in import sign_in_routes
from deskhand.shell import Runtime
from deskhand.store.findings import Findings

PAGE_SIZE = 50
FINDINGS_SHOWN = 5
DECISION_SECONDS = 5


class Console:
    def __init__(
        self, runtime: Runtime, desk: Desk, queue: ReviewQueue, findings: Findings
    ) -> None:
        self._runtime = runtime
        self._desk = desk
        self._queue = queue
        self._findings = findings

    def mount(self, app: FastAPI) -> None:
        database = self._runtime.database
        app.state.sessions = sessions = Sessions(database)
        keys = ApiKeys(database, self._runtime.settings)
        work = APIRouter(dependencies=[Depends(signed_in)])
        work.get("/queue")(self._show_queue)
        work.get("/tickets/{ticket_id}")(self._show_ticket)
        work.post("/tickets/{ticket_id}")(self._decide)
        work.post("/findings/{finding_id}")(self._dismiss)
        work.include_router(operations.routes(self._runtime, self._desk))
        console = APIRouter(prefix=ROOT, dependencies=[Depends(as_pages)], include_in_schema=False)
        console.get("")(self._show_queue)
        console.include_router(sign_in_routes(sessions, Users(database), keys))
        console.include_router(work)
        app.include_router(console)
        app.get("/", include_in_schema=False)(lambda: _go(ROOT))
        app.mount(f"{ROOT}/static", StaticFiles(directory=Path(__file__).with_name("static")))
        show_problems(app)

    async def _show_queue(
        self, page: SignedIn, skip: Annotated[int, Query(ge=0, le=10**9)] = 0
    ) -> Response:
        return page.render(
            "queue",
            entries=await self._queue.page(skip=skip, limit=PAGE_SIZE),
            total=await self._queue.size(),
            findings=await self._findings.page(after=None, limit=FINDINGS_SHOWN),
            findings_total=await self._findings.count(),
            skip=skip,
            page_size=PAGE_SIZE,
        )

    async def _dismiss(self, finding_id: Label) -> Response:
        await self._findings.dismiss(finding_id)
        return _go("/console")

    async def _show_ticket(self, ticket_id: str, page: SignedIn) -> Response:
        return await self._ticket_page(ticket_id, page)

    async def _decide(
        self, ticket_id: str, page: SignedIn, form: Annotated[DecisionForm, Form()]
    ) -> Response:
        try:
            decision = form.decision(await self._desk.lookup.ticket(ticket_id))
            ticket, in_effect = await self._desk.decide(ticket_id, decision, wait=DECISION_SECONDS)
        except Refusal as refusal:
            return await self._ticket_page(ticket_id, page, form, str(refusal))
        except ValidationError as error:
            return await self._ticket_page(ticket_id, page, form, describe(error.errors()))
        if not in_effect:
            pending = "Your decision is stored, but not yet in effect. Reload this page shortly."
            return await self._ticket_page(ticket_id, page, form, pending)
        return _go(f"/console/tickets/{ticket.id}" if _is_unfinished(ticket) else "/console")

    async def _ticket_page(
        self, ticket_id: str, page: Page, form: DecisionForm | None = None, error: str | None = None
    ) -> Response:
        """After a refusal, `form` keeps what the reviewer typed."""
        try:
            ticket = await self._desk.lookup.ticket(ticket_id, wait=DECISION_SECONDS)
        except UnknownTicket as refusal:
            return page.render("base", status=404, error=str(refusal))
        return page.render(
            "ticket",
            status=409 if error else 200,
            ticket=ticket,
            form=form,
            opened_at=form.opened_at if form else int(time.time()),
            error=error,
        )


def _is_unfinished(ticket: TicketState) -> bool:
    """Its action is under way or has failed, which the reviewer should see."""
    return ticket.stage in (Stage.ACTING, Stage.NEEDS_HUMAN)


def _go(path: str) -> Response:
    return RedirectResponse(path, status_code=303)
