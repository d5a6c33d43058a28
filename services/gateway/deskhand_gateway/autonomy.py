"""The calls that show what Deskhand does alone: autonomy, actions, and the findings on replies."""

from fastapi import APIRouter

from deskhand.contracts.text import OptionalLabel
from deskhand.features.accounts import Scope
from deskhand.features.autonomy.findings import Finding, Findings
from deskhand.features.autonomy.report import AutonomyReport, autonomy_report
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.shop.action_journal import ActionJournal, JournalEntry
from deskhand.infra.settings import Policy
from deskhand.infra.store import Database
from deskhand_gateway.access import requires_scope
from deskhand_gateway.views import Limit, Page, page_of


def autonomy_routes(database: Database, policy: Policy, verdicts: VerdictStore) -> APIRouter:
    router = APIRouter(tags=["oversight"])

    @router.get("/autonomy")
    async def get_autonomy() -> AutonomyReport:
        """Get the share answered alone, its error bound, and how many more reviews it needs."""
        return await autonomy_report(database, policy, verdicts)

    @router.get("/actions")
    async def list_actions(limit: Limit = 50, cursor: OptionalLabel = None) -> Page[JournalEntry]:
        """List every action that was begun, and what came of it."""
        return page_of(await ActionJournal(database).page(after=cursor, limit=limit + 1), limit)

    @router.get("/findings", openapi_extra=requires_scope(Scope.REVIEW))
    async def list_findings(limit: Limit = 50, cursor: OptionalLabel = None) -> Page[Finding]:
        """List what sampled checks found in sent replies, until it is dismissed."""
        return page_of(await Findings(database).page(after=cursor, limit=limit + 1), limit)

    return router
