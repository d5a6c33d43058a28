"""The page of agents, with the switches that send more tickets to people."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Form, Response

from deskhand.contracts.text import Label
from deskhand.features.accounts import AuditLog
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.controls import Controls
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.infra.store.registry import Registry
from deskhand.shell import Runtime
from deskhand_review.admin.agent_health import agent_health
from deskhand_review.queue.ticket_stats import latest_messages, seen_intents
from deskhand_review.web.access import Admin, SignedIn
from deskhand_review.web.page import ROOT

AGENTS = f"{ROOT}/agents"
MESSAGES_READ = 700
"""About 50 tickets' worth."""

SwitchState = Annotated[bool, Form()]
SwitchName = Annotated[Label, Form()]


def agent_routes(runtime: Runtime, controls: Controls, verdicts: VerdictStore) -> APIRouter:
    router = APIRouter()
    database, settings = runtime.database, runtime.settings

    @router.get("/agents")
    async def show_agents(page: SignedIn) -> Response:
        heartbeats = await Registry(database).heartbeats()
        messages = await latest_messages(database, MESSAGES_READ)
        switched = await AuditLog(database).page(subject="autonomy_off", limit=1)
        return page.render(
            "admin/agents",
            agents=agent_health(heartbeats, messages, datetime.now(UTC)),
            trust=(await verdicts.catch_up()).trust | settings.arbitration.trust,
            settings=settings,
            switches=await controls.switches(),
            last_switched=switched[0] if switched else None,
            intents=await seen_intents(database),
            dead_letters=await DeadLetters(database).count(),
        )

    @router.post("/switches/autonomy-off")
    async def switch_autonomy_off(page: Admin, on: SwitchState) -> Response:
        await controls.switch("autonomy_off", on=on, by=page.name)
        stopped = page.gettext("Automatic answers are stopped.")
        notice = stopped if on else page.gettext("Automatic answers are allowed again.")
        return page.redirect(AGENTS, notice=notice)

    @router.post("/switches/steps")
    async def switch_step(page: Admin, name: SwitchName, on: SwitchState) -> Response:
        await controls.switch("steps", name, on=on, by=page.name)
        return page.redirect(f"{AGENTS}#steps", notice=page.gettext("The switch is set."))

    @router.post("/switches/intents")
    async def switch_intent(page: Admin, name: SwitchName, on: SwitchState) -> Response:
        await controls.switch("intents", name, on=on, by=page.name)
        return page.redirect(f"{AGENTS}#intents", notice=page.gettext("The switch is set."))

    return router
