"""The pages for operators. Anyone who is signed in may look, and only an admin may steer."""

from fastapi import APIRouter

from deskhand.autonomy.record import Record
from deskhand.controls import Controls
from deskhand.desk import Desk
from deskhand.services.review.operations.agents import agent_routes
from deskhand.services.review.operations.articles import article_routes
from deskhand.services.review.operations.dashboard import dashboard_routes
from deskhand.services.review.operations.dead_letters import dead_letter_routes
from deskhand.services.review.operations.gap_watch import GapWatch
from deskhand.services.review.operations.rollouts import rollout_routes
from deskhand.services.review.operations.trials import trial_routes
from deskhand.services.review.operations.uploads import upload_routes
from deskhand.shell import Runtime


def routes(runtime: Runtime, desk: Desk, gaps: GapWatch) -> APIRouter:
    database = runtime.database
    record = Record(database, runtime.settings.max_error)
    controls = Controls(database, runtime.settings)
    router = APIRouter()
    router.include_router(dashboard_routes(runtime, desk, record, gaps))
    router.include_router(agent_routes(runtime, controls, record))
    router.include_router(dead_letter_routes(database))
    router.include_router(rollout_routes(controls))
    router.include_router(article_routes(database, desk))
    router.include_router(upload_routes(database))
    router.include_router(trial_routes(database, desk))
    return router
