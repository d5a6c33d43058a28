"""The dashboard. It reads running totals, so it costs the same however many tickets there are."""

from datetime import UTC, datetime

from babel.dates import format_skeleton
from fastapi import APIRouter, Response

from deskhand.autonomy.record import Record
from deskhand.autonomy.standing import standing
from deskhand.desk import Desk
from deskhand.services.review.access import SignedIn
from deskhand.services.review.operations import charts
from deskhand.services.review.operations.figures import Period, course
from deskhand.services.review.operations.gap_watch import GapWatch
from deskhand.shell import Runtime
from deskhand.store.totals import Span, Totals


def dashboard_routes(runtime: Runtime, desk: Desk, record: Record, gaps: GapWatch) -> APIRouter:
    router = APIRouter()
    totals = Totals(runtime.database)

    @router.get("/dashboard")
    async def show_dashboard(page: SignedIn, period: Period = Period.WEEK) -> Response:
        starts = period.starts(datetime.now(UTC))
        sums = await totals.since(period.span, starts[0])
        skeleton = "Hm" if period.span is Span.HOUR else "MMMd"
        return page.render(
            "operations/dashboard",
            period=period,
            labels=[format_skeleton(skeleton, start, locale=page.language) for start in starts],
            course=course(starts, sums, await totals.backlog()),
            standing=await standing(runtime.database, runtime.settings, record),
            unstarted=desk.intake.backlog,
            gaps=await gaps.latest(),
            gaps_failed=gaps.failed,
            geometry=charts,
        )

    return router
