"""The ticket page, where a reviewer claims a ticket and decides on it."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.enums import Stage
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.ticket import TicketState
from deskhand.features.shop.action_messages import outcome
from deskhand.features.tickets import TicketService
from deskhand.features.tickets.action_consistency import Disagreement
from deskhand_review.queue.claims import ReviewClaims
from deskhand_review.queue.filters import QueueFilter, QueuePosition
from deskhand_review.queue.listing import QueueListing
from deskhand_review.reviewer.decision_form import MAX_REVIEW_SECONDS, DecisionForm
from deskhand_review.reviewer.queue_pages import QueueQuery, go_to_next
from deskhand_review.web.access import SignedIn
from deskhand_review.web.labels import NEVER_QUEUED, REASONS
from deskhand_review.web.page import ROOT, Page
from deskhand_review.web.translation import N_

DECISION_SECONDS = 5

_NOTICES = {
    "approve": N_("The draft was sent."),
    "edit": N_("Your reply was sent."),
    "ask": N_("Your question was sent."),
    "close": N_("The ticket was closed."),
}


class TicketPages:
    def __init__(
        self, ticket_service: TicketService, listing: QueueListing, claims: ReviewClaims
    ) -> None:
        self._ticket_service = ticket_service
        self._listing = listing
        self._claims = claims

    def routes(self) -> APIRouter:
        router = APIRouter(prefix="/tickets/{ticket_id}")
        router.get("")(self._show)
        router.post("")(self._decide)
        router.post("/claim")(self._renew)
        router.post("/take")(self._take)
        router.post("/skip")(self._skip)
        return router

    async def _show(self, page: SignedIn, ticket_id: str, wanted: QueueQuery) -> Response:
        return await self._render(page, ticket_id, wanted)

    async def _decide(
        self,
        page: SignedIn,
        ticket_id: str,
        wanted: QueueQuery,
        form: Annotated[DecisionForm, Form()],
    ) -> Response:
        _, seen = page.gettext, await self._ticket_service.lookup.ticket(ticket_id)
        try:
            decision = form.decision(seen)
            if (holder := await self._claims.take(ticket_id, page.name)) != page.name:
                raise Conflict(_("Nothing was sent, because {name} has this ticket.", name=holder))
            ticket, in_effect = await self._ticket_service.decide(
                ticket_id, decision, by=page.name, wait=DECISION_SECONDS
            )
        except Conflict as refusal:
            error, may_insist = _(str(refusal)), isinstance(refusal, Disagreement)
            return await self._render(page, ticket_id, wanted, form, error, may_insist=may_insist)
        except ValidationError as invalid:
            return await self._render(
                page, ticket_id, wanted, form, describe_errors(invalid.errors())
            )
        if not in_effect:
            pending = _("Your decision is stored, but not yet in effect.")
            return await self._render(page, ticket_id, wanted, form, pending)
        if ticket.stage in (Stage.ACTING, Stage.NEEDS_HUMAN):  # its action is slow, or has failed
            return page.redirect(_address(ticket, wanted))
        return await self._release_and_continue(page, seen, wanted, _(_NOTICES[decision.decision]))

    async def _renew(self, page: SignedIn, ticket_id: str) -> Response:
        await self._claim(page, await self._ticket_service.lookup.ticket(ticket_id), take=True)
        return Response(status_code=204)

    async def _take(self, page: SignedIn, ticket_id: str, wanted: QueueQuery) -> Response:
        ticket = await self._ticket_service.lookup.ticket(ticket_id)
        await self._claims.take(ticket.id, page.name, from_anyone=True)
        return page.redirect(_address(ticket, wanted))

    async def _skip(self, page: SignedIn, ticket_id: str, wanted: QueueQuery) -> Response:
        return await self._release_and_continue(
            page, await self._ticket_service.lookup.ticket(ticket_id), wanted
        )

    async def _release_and_continue(
        self, page: Page, ticket: TicketState, wanted: QueueFilter, notice: str = ""
    ) -> Response:
        await self._claims.release(ticket.id, page.name)
        place = QueuePosition(ticket.in_review_since, ticket.id) if ticket.in_review_since else None
        return await go_to_next(page, self._listing, wanted, place, notice)

    async def _claim(self, page: Page, ticket: TicketState, *, take: bool) -> str | None:
        """Return who holds the ticket.

        It stays theirs while agents work on a customer's new message.
        """
        if not ticket.in_review_since:
            return None
        if not take:
            return (await self._claims.current()).get(ticket.id)
        return await self._claims.take(ticket.id, page.name)

    async def _render(
        self,
        page: Page,
        ticket_id: str,
        wanted: QueueFilter,
        refused: DecisionForm | None = None,
        error: str | None = None,
        *,
        may_insist: bool = False,
    ) -> Response:
        """Render the ticket page. `refused` keeps what the reviewer typed."""
        wait = DECISION_SECONDS if refused else 0
        ticket = await self._ticket_service.lookup.ticket(ticket_id, wait=wait)
        holder = await self._claim(page, ticket, take=not page.is_live_update)
        untouched = DecisionForm.untouched(ticket)
        return page.render(
            "reviewer/ticket",
            status=409 if error else 200,
            error=error,
            ticket=ticket,
            wanted=wanted,
            form=refused.carried_to(untouched) if refused else untouched,
            refused=refused,
            may_insist=may_insist,
            draft_text=untouched.reply,
            outdated=refused.typed if refused and refused.proposed != untouched.proposed else "",
            outcome=partial(outcome, language=ticket.action_language),
            claimed_by_other=holder if holder != page.name else None,
            overdue_before=self._listing.overdue_before,
            renew_seconds=self._claims.seconds / 3,
            max_review_seconds=MAX_REVIEW_SECONDS,
            reasons=REASONS,
            never_queued=NEVER_QUEUED,
        )


def _address(ticket: TicketState, wanted: QueueFilter) -> str:
    return f"{ROOT}/tickets/{ticket.id}{wanted.query}"
