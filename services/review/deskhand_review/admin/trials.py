"""The page for trying a ticket.

A trial has no effect outside, asks no person, and counts for nothing.
"""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.documents import Article, Case, Expectation, PastTicket
from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.ids import new_id, trial_id
from deskhand.contracts.refusal import Refusal
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets import TicketService, UnknownTicket
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tickets import TicketFilter, find_tickets
from deskhand_review.web.access import SignedIn
from deskhand_review.web.page import ROOT, Page

WAIT_SECONDS = 3
"""After that, the page fills in by itself."""


class TrialForm(BaseModel):
    body: str = ""
    subject: str = ""
    customer_id: str = ""

    def case(self) -> Case:
        """Return a case that expects nothing, so nothing is scored. Raises ValidationError."""
        fields = self.model_dump() | {"body": self.body.replace("\r\n", "\n")}
        return Case(id=trial_id(new_id()), expect=Expectation(), **fields)


def trial_routes(database: Database, ticket_service: TicketService) -> APIRouter:
    router = APIRouter()

    async def render(
        page: Page, form: TrialForm, trial: TicketState | None = None, error: str | None = None
    ) -> Response:
        return page.render(
            "admin/try",
            status=422 if error else 200,
            error=error,
            form=form,
            trial=trial,
            limit=INQUIRY_LIMIT,
            has_articles=bool(await Collection(database, Article).page(after=None, limit=1)),
            has_history=bool(await Collection(database, PastTicket).page(after=None, limit=1)),
            has_tickets=bool(await find_tickets(database, TicketFilter(), before=None, limit=1)),
        )

    @router.get("/try")
    async def show_trial(page: SignedIn, ticket: str = "") -> Response:
        if not ticket:
            return await render(page, TrialForm())
        trial = await ticket_service.lookup.ticket(ticket)
        if not trial.expect:
            raise UnknownTicket
        typed = TrialForm(
            body=trial.messages[0].text,
            subject=trial.subject or "",
            customer_id=trial.customer_id or "",
        )
        return await render(page, typed, trial)

    @router.post("/try")
    async def try_ticket(page: SignedIn, form: Annotated[TrialForm, Form()]) -> Response:
        try:
            case = form.case()
            await ticket_service.open_trial(case.id, case)
        except ValidationError as error:
            return await render(page, form, error=describe_errors(error.errors()))
        except Refusal as refusal:
            return await render(page, form, error=str(refusal))
        await ticket_service.lookup.ticket(case.id, wait=WAIT_SECONDS, busy=True)
        return page.redirect(f"{ROOT}/try?ticket={case.id}")

    return router
