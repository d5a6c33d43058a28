"""The admin pages. Anyone who is signed in may look, and only an admin may change controls."""

from fastapi import APIRouter

from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.controls import Controls
from deskhand.features.tickets import TicketService
from deskhand.shell import Runtime
from deskhand_review.admin.agents import agent_routes
from deskhand_review.admin.articles import article_routes
from deskhand_review.admin.dashboard import dashboard_routes
from deskhand_review.admin.dead_letters import dead_letter_routes
from deskhand_review.admin.gap_finder import GapFinder
from deskhand_review.admin.rollouts import rollout_routes
from deskhand_review.admin.trials import trial_routes
from deskhand_review.admin.uploads import upload_routes


def routes(runtime: Runtime, ticket_service: TicketService, gaps: GapFinder) -> APIRouter:
    database = runtime.database
    verdicts = VerdictStore(database, runtime.settings.max_error)
    controls = Controls(database, runtime.settings)
    router = APIRouter()
    router.include_router(dashboard_routes(runtime, ticket_service, verdicts, gaps))
    router.include_router(agent_routes(runtime, controls, verdicts))
    router.include_router(dead_letter_routes(database))
    router.include_router(rollout_routes(controls))
    router.include_router(article_routes(database, ticket_service))
    router.include_router(upload_routes(database))
    router.include_router(trial_routes(database, ticket_service))
    return router
