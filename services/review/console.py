"""The console's routes: sign in, see the queue, decide on a ticket."""

import secrets
import time
from pathlib import Path
from typing import Annotated

from fastapi import (
    APIRouter,
    Cookie,
    Depends,
    FastAPI,
    Form,
    HTTPException,
    Query,
    Request,
    Response,
)
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError

from deskhand.contracts.model import describe
from deskhand.contracts.text import Label
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import Stage
from deskhand.desk import Desk, Refusal, UnknownTicket
from deskhand.services.review.form import DecisionForm
from deskhand.services.review.pages import page
from deskhand.services.review.queue import ReviewQueue
from deskhand.services.review.sessions import Sessions, form_token
from deskhand.store.findings import Findings

COOKIE = "deskhand_session"
PAGE_SIZE = 50
FINDINGS_SHOWN = 5
DECISION_SECONDS = 5

Token = Annotated[str, Cookie(alias=COOKIE)]


class Console:
    def __init__(
        self, desk: Desk, queue: ReviewQueue, findings: Findings, sessions: Sessions
    ) -> None:
        self._desk = desk
        self._queue = queue
        self._findings = findings
        self._sessions = sessions

    def mount(self, app: FastAPI) -> None:
        work = APIRouter(prefix="/console", dependencies=[Depends(self._require_session)])
        work.get("")(self._show_queue)
        work.get("/tickets/{ticket_id}")(self._show_ticket)
        work.post("/tickets/{ticket_id}")(self._decide)
        work.post("/findings/{finding_id}")(self._dismiss)
        work.post("/logout")(self._sign_out)
        router = APIRouter(include_in_schema=False)
        router.get("/")(lambda: _go("/console"))
        router.get("/console/login")(lambda: page("login"))
        router.post("/console/login")(self._sign_in)
        router.include_router(work)
        app.include_router(router)
        app.mount("/console/static", StaticFiles(directory=Path(__file__).with_name("static")))

    async def _sign_in(self, request: Request, key: Annotated[str, Form()] = "") -> Response:
        token = await self._sessions.begin(key.strip())
        if token is None:
            return page("login", status=401, error="That is not the API key.")
        response = _go("/console")
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, token, path="/console", httponly=True, secure=secure)
        return response

    async def _sign_out(self, token: Token) -> Response:
        await self._sessions.end(token)
        return _go("/console/login")

    async def _require_session(self, request: Request, token: Token = "") -> None:
        valid = await self._sessions.is_open(token)
        if valid and request.method == "POST":
            sent = str((await request.form()).get("form_token"))
            valid = secrets.compare_digest(sent.encode(), form_token(token).encode())
        if not valid:
            raise HTTPException(303, "Sign in first.", {"Location": "/console/login"})

    async def _show_queue(
        self, token: Token, skip: Annotated[int, Query(ge=0, le=10**9)] = 0
    ) -> Response:
        return page(
            "queue",
            form_token=form_token(token),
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

    async def _show_ticket(self, ticket_id: str, token: Token) -> Response:
        return await self._ticket_page(ticket_id, token)

    async def _decide(
        self, ticket_id: str, token: Token, form: Annotated[DecisionForm, Form()]
    ) -> Response:
        try:
            decision = form.decision(await self._desk.lookup.ticket(ticket_id))
            ticket, in_effect = await self._desk.decide(ticket_id, decision, wait=DECISION_SECONDS)
        except Refusal as refusal:
            return await self._ticket_page(ticket_id, token, form, str(refusal))
        except ValidationError as error:
            return await self._ticket_page(ticket_id, token, form, describe(error.errors()))
        if not in_effect:
            pending = "Your decision is stored, but not yet in effect. Reload this page shortly."
            return await self._ticket_page(ticket_id, token, form, pending)
        return _go(f"/console/tickets/{ticket.id}" if _is_unfinished(ticket) else "/console")

    async def _ticket_page(
        self, ticket_id: str, token: str, form: DecisionForm | None = None, error: str | None = None
    ) -> Response:
        """After a refusal, `form` keeps what the reviewer typed."""
        try:
            ticket = await self._desk.lookup.ticket(ticket_id, wait=DECISION_SECONDS)
        except UnknownTicket as refusal:
            return page("base", status=404, form_token=form_token(token), error=str(refusal))
        return page(
            "ticket",
            status=409 if error else 200,
            form_token=form_token(token),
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
