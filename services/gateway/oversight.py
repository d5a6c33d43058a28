"""The calls that show what Deskhand does alone: autonomy, actions, and the findings on replies."""

from fastapi import APIRouter

from deskhand.accounts import Scope
from deskhand.autonomy.record import Record
from deskhand.autonomy.standing import Standing, standing
from deskhand.contracts.text import OptionalLabel
from deskhand.services.gateway.access import open_to
from deskhand.services.gateway.views import Limit, Page, page_of
from deskhand.settings import Policy
from deskhand.shop.journal import Entry, Journal
from deskhand.store import Database
from deskhand.store.findings import Finding, Findings


def oversight_routes(database: Database, policy: Policy, record: Record) -> APIRouter:
    router = APIRouter(tags=["oversight"])

    @router.get("/autonomy")
    async def get_autonomy() -> Standing:
        """The share answered alone, its error bound, and how many more reviews it needs."""
        return await standing(database, policy, record)

    @router.get("/actions")
    async def list_actions(limit: Limit = 50, cursor: OptionalLabel = None) -> Page[Entry]:
        """Every action that was begun, and what came of it."""
        return page_of(await Journal(database).page(after=cursor, limit=limit + 1), limit)

    @router.get("/findings", openapi_extra=open_to(Scope.REVIEW))
    async def list_findings(limit: Limit = 50, cursor: OptionalLabel = None) -> Page[Finding]:
        """What sampled checks held against replies that were sent, until it is dismissed."""
        return page_of(await Findings(database).page(after=cursor, limit=limit + 1), limit)

    return router
