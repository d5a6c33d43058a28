"""The page of dead letters: the messages that could not be handled."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import AwareDatetime

from deskhand.contracts.base import Identifier
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.features.controls.dead_letters import discard_dead_letter, redrive_dead_letters
from deskhand.infra.store import Database
from deskhand_review.web.access import Admin, SignedIn
from deskhand_review.web.errors import PageError
from deskhand_review.web.page import ROOT
from deskhand_review.web.translation import N_

DEAD_LETTERS = f"{ROOT}/dead-letters"
PAGE_SIZE = 20
GONE = N_("That dead letter is no longer listed.")


def dead_letter_routes(database: Database) -> APIRouter:
    router = APIRouter()
    letters = DeadLetters(database)

    @router.get("/dead-letters")
    async def show_dead_letters(page: SignedIn, after: Identifier | None = None) -> Response:
        found = await letters.page(after=after, limit=PAGE_SIZE + 1)
        return page.render(
            "admin/dead_letters",
            letters=found[:PAGE_SIZE],
            following=found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None,
            dead_letters=await letters.count(),
            latest_failure=await letters.latest_failure(),
        )

    @router.post("/dead-letters/redrive")
    async def redrive(
        page: Admin,
        id: Annotated[Identifier | None, Form()] = None,
        failed_by: Annotated[AwareDatetime | None, Form()] = None,
    ) -> Response:
        """Redrive one dead letter, or with no id all that the page knew of.

        A repeat leaves those that have failed again.
        """
        count = await redrive_dead_letters(
            database, [id] if id else None, by=page.name, failed_by=failed_by
        )
        if not count:
            return page.redirect(
                DEAD_LETTERS, notice=page.gettext("That was redriven or deleted already.")
            )
        notice = page.ngettext(
            "{count} message will be delivered again.",
            "{count} messages will be delivered again.",
            count,
        )
        return page.redirect(DEAD_LETTERS, notice=notice)

    @router.post("/dead-letters/delete")
    async def delete(page: Admin, id: Annotated[Identifier, Form()]) -> Response:
        if not await discard_dead_letter(database, id, by=page.name):
            raise PageError(404, GONE)
        return page.redirect(DEAD_LETTERS, notice=page.gettext("The dead letter is deleted."))

    return router
