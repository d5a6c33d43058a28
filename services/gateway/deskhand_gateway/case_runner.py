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

BATCH_SIZE = 64
"""Trials under way at once. Customers' tickets never queue behind more."""
TRIAL_SECONDS = 60
ATTEMPTS = 3
UNTRIED = "labelled cases are not tried, as each would call the model: set try_cases_with_models"
_FAULTS = (HandoffReason.STEP_FAILED, HandoffReason.OUT_OF_TIME, HandoffReason.FALLBACK_USED)

log = structlog.get_logger()


class CaseRunner:
    """Opens a trial for each labelled case, whenever the cases or the agents change."""

    def __init__(
        self, runtime: Runtime, ticket_service: TicketService, verdicts: VerdictStore
    ) -> None:
        self._verdicts = verdicts
        self._settings = runtime.settings
        self._database = runtime.database
        self._ticket_service = ticket_service
        self._cases: dict[str, Case | None] = {}
        self._revision = 0
        self._tried: tuple[int, str] | None = None
        self._lock = asyncio.Lock()

    async def run_trials(self) -> None:
        """Give each recent case a trial with the agents that are alive now, and wait for them."""
        async with self._lock:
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
            agents_digest = await self._agents_digest()
            if agents_digest and (self._revision, agents_digest) != self._tried:
                with suppress(Refusal):  # a backlog: customers come first
                    if await self._try_all(agents_digest):
                        self._tried = self._revision, agents_digest

    async def _try_all(self, agents_digest: str) -> bool:
        """Try the cases in the random order of their digests. False if the agents changed."""
        cases = await self._eligible_cases()
        for keys in batched(sorted(cases), BATCH_SIZE, strict=False):
            if await self._agents_digest() != agents_digest:
                return False
            for attempt in range(ATTEMPTS):  # a fault says nothing about a case
                trials = {trial_id(agents_digest, key, attempt): key for key in keys}
                new = trials.keys() - await handoff_reasons(self._database, trials)
                await asyncio.gather(*(self._try(id, cases[trials[id]]) for id in sorted(new)))
                reasons = await handoff_reasons(self._database, trials)
                keys = tuple(trials[id] for id, reason in reasons.items() if reason in _FAULTS)
                if not keys:
                    break
        return True

    async def _try(self, ticket_id: str, case: Case) -> None:
        await self._ticket_service.open_trial(ticket_id, case)
        await self._ticket_service.lookup.ticket(ticket_id, wait=TRIAL_SECONDS, busy=True)

    async def _eligible_cases(self) -> dict[str, Case]:
        """Return the recent cases by wording, without those that the agents have learnt from."""
        retreat = (await self._verdicts.catch_up()).last_retreat
        oldest = (datetime.now(UTC) - RECENT).date()
        oldest = max(oldest, retreat.date() + timedelta(1)) if retreat else oldest
        recent = [case for case in self._cases.values() if case and case.written_at >= oldest]
        history = (await Collection(self._database, PastTicket).changes(since=0)).documents
        learnt = await asyncio.to_thread(_wordings, list(filter(None, history.values())))
        cases = dict(zip(await asyncio.to_thread(_wordings, recent), recent, strict=True))
        eligible = {key: cases[key] for key in cases.keys() - learnt}
        if skipped := len(recent) - len(eligible):
            log.warning("cases that repeat another or a past ticket are skipped", count=skipped)
        return eligible

    async def _agents_digest(self) -> str | None:
        """Return a hash of the live agents and their methods, or None while a step has none."""
        now, settings = datetime.now(UTC), self._settings
        heartbeats = await Registry(self._database).heartbeats()
        serving = {r.agent: r.phase for r in await load_rollouts(self._database) if r.phase.serves}
        alive = [
            heartbeat
            for heartbeat in heartbeats
            if heartbeat.is_alive(now)
            and (agent := heartbeat.announcement).skills
            and (not agent.replaces or agent.name in serving)
        ]
        skills = {skill for heartbeat in alive for skill in heartbeat.announcement.skills}
        if any(not (step.optional or step.skill in skills) for step in settings.plan_catalog.main):
            return None
        methods = sorted({(heartbeat.announcement.name, heartbeat.method) for heartbeat in alive})
        models = [(name, [m.model for m in settings.llm.models_for(name)]) for name, _ in methods]
        plans = settings.plan, settings.plans
        return derive_id(methods, models, serving, plans, settings.arbitration)


def _wordings(questions: Sequence[TicketDocument]) -> list[str]:
    return [derive_id(*tokens(question.body[:500])) for question in questions]
