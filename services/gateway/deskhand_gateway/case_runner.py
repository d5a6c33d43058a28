"""Puts the user's labelled cases through the pipeline as trials, and again when it changes."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import batched

import structlog

from deskhand.contracts.documents import Case, PastTicket, TicketDocument
from deskhand.contracts.enums import HandoffReason
from deskhand.contracts.ids import derive_id, trial_id
from deskhand.contracts.refusal import Refusal
from deskhand.features.autonomy.state import RECENT
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.tickets import TicketService
from deskhand.infra.settings import Autonomy
from deskhand.infra.store.controls import load_rollouts
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.registry import Registry
from deskhand.infra.store.tickets import handoff_reasons
from deskhand.language.terms import tokens
from deskhand.shell import Runtime

WAVE = 64
"""Trials under way at once. Customers' tickets never queue behind more."""
WAVE_SECONDS = 60
ATTEMPTS = 3
UNTRIED = "labelled cases are not tried, as each would call the model: set try_cases_with_models"
_FAULTS = (HandoffReason.STEP_FAILED, HandoffReason.OUT_OF_TIME, HandoffReason.FALLBACK_USED)

log = structlog.get_logger()


class CaseRunner:
    def __init__(self, runtime: Runtime, desk: TicketService, record: VerdictStore) -> None:
        self._record = record
        self._settings = runtime.settings
        self._database = runtime.database
        self._desk = desk
        self._cases: dict[str, Case | None] = {}
        self._revision = 0
        self._examined: tuple[int, str] | None = None
        self._one_at_a_time = asyncio.Lock()

    async def examine(self) -> None:
        """Return once each recent case has had a trial with the agents that are alive now."""
        async with self._one_at_a_time:
            self._revision, changed = await Collection(self._database, Case).changes(
                since=self._revision
            )
            self._cases |= changed
            if not self._cases or self._settings.autonomy is Autonomy.THRESHOLD:
                return
            if self._settings.llm.model and not self._settings.try_cases_with_models:
                if changed:
                    log.warning(UNTRIED, cases=len(self._cases))
                return
            line_up = await self._line_up()
            if line_up and (self._revision, line_up) != self._examined:
                with suppress(Refusal):  # a backlog: customers come first
                    if await self._try_all(line_up):
                        self._examined = self._revision, line_up

    async def _try_all(self, line_up: str) -> bool:
        """In order of their digests, which shuffles them. False if the agents changed meanwhile."""
        cases = await self._fair_cases()
        for keys in batched(sorted(cases), WAVE, strict=False):
            if await self._line_up() != line_up:
                return False
            for attempt in range(ATTEMPTS):  # a fault says nothing about a case
                trials = {trial_id(line_up, key, attempt): key for key in keys}
                new = trials.keys() - await handoff_reasons(self._database, trials)
                await asyncio.gather(*(self._try(id, cases[trials[id]]) for id in sorted(new)))
                reasons = await handoff_reasons(self._database, trials)
                keys = tuple(trials[id] for id, reason in reasons.items() if reason in _FAULTS)
                if not keys:
                    break
        return True

    async def _try(self, ticket_id: str, case: Case) -> None:
        await self._desk.try_out(ticket_id, case)
        await self._desk.lookup.ticket(ticket_id, wait=WAVE_SECONDS, busy=True)

    async def _fair_cases(self) -> dict[str, Case]:
        """By their wording. What the agents have learnt from can prove nothing about them."""
        retreat = (await self._record.catch_up()).last_retreat
        oldest = (datetime.now(UTC) - RECENT).date()
        oldest = max(oldest, retreat.date() + timedelta(1)) if retreat else oldest
        recent = [case for case in self._cases.values() if case and case.written_at >= oldest]
        history = (await Collection(self._database, PastTicket).changes(since=0)).documents
        learnt = await asyncio.to_thread(_wordings, list(filter(None, history.values())))
        cases = dict(zip(await asyncio.to_thread(_wordings, recent), recent, strict=True))
        fair = {key: cases[key] for key in cases.keys() - learnt}
        if skipped := len(recent) - len(fair):
            log.warning("cases that repeat another or a past ticket are skipped", count=skipped)
        return fair

    async def _line_up(self) -> str | None:
        """Stands for the live agents and their methods. None while a step has nobody."""
        now, settings = datetime.now(UTC), self._settings
        beats = await Registry(self._database).heartbeats()
        serving = {r.agent: r.phase for r in await load_rollouts(self._database) if r.phase.serves}
        alive = [
            beat
            for beat in beats
            if beat.is_alive(now)
            and (agent := beat.announcement).skills
            and (not agent.replaces or agent.name in serving)
        ]
        skills = {skill for beat in alive for skill in beat.announcement.skills}
        if any(not (step.optional or step.skill in skills) for step in settings.plan_catalog.main):
            return None
        methods = sorted({(beat.announcement.name, beat.method) for beat in alive})
        models = [(name, [m.model for m in settings.llm.models_for(name)]) for name, _ in methods]
        plans = settings.plan, settings.plans
        return derive_id(methods, models, serving, plans, settings.arbitration)


def _wordings(questions: Sequence[TicketDocument]) -> list[str]:
    return [derive_id(*tokens(question.body[:500])) for question in questions]
