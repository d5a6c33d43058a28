"""The dashboard. It reads running totals, so it costs the same however many tickets there are."""

from datetime import UTC, datetime

from babel.dates import format_skeleton
from fastapi import APIRouter, Response

from deskhand.features.autonomy.report import autonomy_report
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.dashboard.totals import Interval, Totals
from deskhand.features.tickets import TicketService
from deskhand.shell import Runtime
from deskhand_review.admin import charts
from deskhand_review.admin.dashboard_figures import Period, time_series
from deskhand_review.admin.gap_finder import GapFinder
from deskhand_review.web.access import SignedIn


def dashboard_routes(
    runtime: Runtime, ticket_service: TicketService, verdicts: VerdictStore, gaps: GapFinder
) -> APIRouter:
    router = APIRouter()
    totals = Totals(runtime.database)

    @router.get("/dashboard")
    async def show_dashboard(page: SignedIn, period: Period = Period.WEEK) -> Response:
        starts = period.starts(datetime.now(UTC))
        sums = await totals.since(period.span, starts[0])
        skeleton = "Hm" if period.span is Interval.HOUR else "MMMd"
        return page.render(
            "admin/dashboard",
            period=period,
            labels=[format_skeleton(skeleton, start, locale=page.language) for start in starts],
            timeline=time_series(starts, sums, await totals.backlog()),
            report=await autonomy_report(runtime.database, runtime.settings, verdicts),
            unstarted=ticket_service.intake.backlog,
            gaps=await gaps.latest(),
            gaps_failed=gaps.failed,
            geometry=charts,
        )

    return router
