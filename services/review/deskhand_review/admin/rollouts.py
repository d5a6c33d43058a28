"""The page of rollouts: how new versions of agents compare, and how much work they get."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from deskhand.contracts.base import Name
from deskhand.contracts.controls import Phase
from deskhand.contracts.refusal import Refusal
from deskhand.features.controls import Controls
from deskhand_review.web.access import Admin, SignedIn
from deskhand_review.web.page import ROOT, Page
from deskhand_review.web.translation import N_

_NOTICES = {
    Phase.IDLE: N_("{agent} is rolled back."),
    Phase.SHADOW: N_("{agent} now runs in shadow."),
    Phase.CANARY: N_("{agent} now answers a share of the conversations."),
    Phase.FULL: N_("{agent} now answers every conversation."),
}


def rollout_routes(controls: Controls) -> APIRouter:
    router = APIRouter()

    async def render(page: Page, status: int = 200, error: str | None = None) -> Response:
        rollouts = await controls.rollouts()
        return page.render("admin/rollouts", status=status, error=error, rollouts=rollouts)

    @router.get("/rollouts")
    async def show_rollouts(page: SignedIn) -> Response:
        return await render(page)

    @router.post("/rollouts")
    async def move_rollout(
        page: Admin,
        agent: Annotated[Name, Form()],
        phase: Annotated[Phase, Form()],
        percent: Annotated[int, Form()] = 0,
    ) -> Response:
        try:
            await controls.roll_out(agent, phase, percent=percent, by=page.name)
        except Refusal as refusal:
            return await render(page, refusal.status, str(refusal))
        return page.redirect(f"{ROOT}/rollouts", notice=page.gettext(_NOTICES[phase], agent=agent))

    return router
