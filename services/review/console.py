"""The console's routes: sign in, see the queue, decide on a ticket."""

import secrets
from pathlib import Path
from typing import Annotated, Literal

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
from pydantic import BaseModel, ValidationError

from deskhand.contracts.model import describe
from deskhand.contracts.ticket import TicketState
from deskhand.desk import Conflict, Desk, Refusal, UnknownTicket
from deskhand.desk.requests import Approve, Close, Decision, Edit
from deskhand.services.review.pages import page
from deskhand.services.review.queue import ReviewQueue
from deskhand.services.review.sessions import Sessions, form_token

COOKIE = "deskhand_session"
PAGE_SIZE = 50
DECISION_SECONDS = 5

Token = Annotated[str, Cookie(alias=COOKIE)]


class DecisionForm(BaseModel):
    form_token: str
    turn: int
    action: Literal["send", "close"]
    reply: str = ""
    minor: bool = False

    @property
    def text(self) -> str:
        """Browsers send each line break as CRLF."""
        return self.reply.replace("\r\n", "\n").strip()

    def decision(self, ticket: TicketState) -> Decision:
        """One button sends what is in the box, so an edit can never be lost to "approve"."""
        if self.action == "close":
            return Close(decision="close", turn=self.turn)
        if ticket.context.draft and ticket.context.draft.text == self.text:
            return Approve(decision="approve", turn=self.turn)
        if not self.text:
            raise Conflict("Write a reply first, or close the ticket without one.")
        return Edit(decision="edit", turn=self.turn, reply=self.text, minor=self.minor)


class Console:
    def __init__(self, desk: Desk, queue: ReviewQueue, sessions: Sessions) -> None:
        self._desk = desk
        self._queue = queue
        self._sessions = sessions

    def mount(self, app: FastAPI) -> None:
        work = APIRouter(prefix="/console", dependencies=[Depends(self._require_session)])
        work.get("")(self._show_queue)
        work.get("/tickets/{ticket_id}")(self._show_ticket)
        work.post("/tickets/{ticket_id}")(self._decide)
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
            skip=skip,
            page_size=PAGE_SIZE,
        )

    async def _show_ticket(self, ticket_id: str, token: Token) -> Response:
        return await self._ticket_page(ticket_id, token)

    async def _decide(
        self, ticket_id: str, token: Token, form: Annotated[DecisionForm, Form()]
    ) -> Response:
        try:
            decision = form.decision(await self._desk.lookup.ticket(ticket_id))
            _, in_effect = await self._desk.decide(ticket_id, decision, wait=DECISION_SECONDS)
        except Refusal as refusal:
            return await self._ticket_page(ticket_id, token, form, str(refusal))
        except ValidationError as error:
            return await self._ticket_page(ticket_id, token, form, describe(error.errors()))
        if not in_effect:
            pending = "Your decision is stored, but not yet in effect. Reload this page shortly."
            return await self._ticket_page(ticket_id, token, form, pending)
        return _go("/console")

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
            error=error,
        )


def _go(path: str) -> Response:
    return RedirectResponse(path, status_code=303)
