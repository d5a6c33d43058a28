"""The calls that steer a running system: switches and rollouts."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from deskhand.contracts.base import Contract, Name
from deskhand.contracts.controls import Phase, Switches
from deskhand.contracts.text import Label
from deskhand.features.controls import Controls, RolloutReport
from deskhand.shell import Runtime
from deskhand_gateway.access import By
from deskhand_gateway.views import Page


class Position(Contract):
    on: bool


class Move(Contract):
    phase: Phase
    percent: Annotated[int, Field(ge=1, le=99)] = 5
    """Of the conversations, for a canary."""


def control_routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(tags=["controls"])
    controls = Controls(runtime.database, runtime.settings)

    @router.get("/switches")
    async def get_switches() -> Switches:
        """Get the switches set here or in the console. They override the configuration."""
        return await controls.switches()

    @router.put("/switches/autonomy-off")
    async def switch_autonomy_off(position: Position, by: By) -> Switches:
        """Set the kill switch. While it is on, every draft waits for a person."""
        return await controls.switch("autonomy_off", on=position.on, by=by)

    @router.put("/switches/steps/{name:path}")
    async def switch_step(name: Label, position: Position, by: By) -> Switches:
        """Always ask a person about a ticket that has been through this step."""
        return await controls.switch("steps", name, on=position.on, by=by)

    @router.put("/switches/intents/{name:path}")
    async def switch_intent(name: Label, position: Position, by: By) -> Switches:
        """Always ask a person about a ticket with this intent."""
        return await controls.switch("intents", name, on=position.on, by=by)

    @router.get("/rollouts")
    async def list_rollouts() -> Page[RolloutReport]:
        """List each candidate, its phase, and how it compared as a shadow."""
        return Page(items=await controls.rollouts(), next_cursor=None)

    @router.put("/rollouts/{agent}")
    async def move_rollout(agent: Name, move: Move, by: By) -> RolloutReport:
        return await controls.roll_out(agent, move.phase, percent=move.percent, by=by)

    @router.post("/rollouts/{agent}/rollback")
    async def roll_back(agent: Name, by: By) -> RolloutReport:
        """Route to the old agent again. Tickets in flight drop what the candidate told them."""
        return await controls.roll_out(agent, Phase.IDLE, by=by)

    return router
