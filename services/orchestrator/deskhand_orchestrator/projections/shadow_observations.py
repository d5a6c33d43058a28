"""Copies tasks to shadow agents, and records how their answers compare.

All of it happens after the tickets' transaction, in loops of its own, and is dropped rather than
waited for. So no shadow, however slow or broken, holds a ticket up.
"""

import asyncio
from collections import deque
from collections.abc import Iterable, Sequence

from deskhand.contracts import payloads
from deskhand.contracts.controls import Rollout
from deskhand.contracts.enums import ORCHESTRATOR
from deskhand.contracts.envelope import SHADOWS, Envelope
from deskhand.contracts.ids import AFTER_TRIALS, derive_id
from deskhand.features.controls.shadow_comparison import Observation, Observations
from deskhand.infra.bus import Bus, TracedEnvelope
from deskhand.infra.store import Database
from deskhand.shell import repeat
from deskhand.shell.service import Loop

BUFFER = 10_000
FLUSH_SECONDS = 0.25
TIDY_SECONDS = 3_600


class ShadowObserver:
    """Copies tasks to shadow agents, and stores their answers beside the live agents'."""

    def __init__(self, database: Database, bus: Bus) -> None:
        self._bus = bus
        self._observations = Observations(database)
        self._tasks: deque[tuple[TracedEnvelope, str]] = deque(maxlen=BUFFER)
        self._has_tasks = asyncio.Event()
        self._seen: deque[Observation] = deque(maxlen=BUFFER)

    def loops(self) -> Sequence[Loop]:
        return [
            self._bus.receive(SHADOWS, self._record_answers),
            repeat(self._send_copies, every=0),
            repeat(self._flush, every=FLUSH_SECONDS),
            repeat(self._observations.prune, every=TIDY_SECONDS),
        ]

    def follow(
        self,
        shadows: Iterable[Rollout],
        received: Sequence[Envelope],
        outgoing: Sequence[TracedEnvelope],
    ) -> None:
        """Queue copies of a batch's tasks for the shadows, and note the live agents' answers."""
        for shadow in shadows:
            self._seen += _observe(
                answer for answer in received if answer.sender == shadow.replaces
            )
            self._tasks += (
                (task, shadow.agent)
                for task in outgoing
                if task.envelope.receivers == (shadow.replaces,)
                and task.envelope.expires_at
                and task.envelope.conversation_id > AFTER_TRIALS
            )
        if self._tasks:
            self._has_tasks.set()

    async def _send_copies(self) -> None:
        """Send the queued copies at once, since both agents' time counts from the same task."""
        await self._has_tasks.wait()
        self._has_tasks.clear()
        tasks, copies, seen = list(self._tasks), [], []
        self._tasks.clear()
        for (task, parent), agent in tasks:
            copy = task.model_copy(update={"receivers": (agent,), "shadow": True})
            copies.append(TracedEnvelope(copy, parent))
            seen.append(Observation(task.msg_id, agent, "task", task.timestamp, task.reply_by))
        await self._bus.send(copies)
        self._seen += seen

    async def _flush(self) -> None:
        if seen := list(self._seen):
            self._seen.clear()
            await self._observations.add(seen)

    async def _record_answers(self, deliveries: Sequence[TracedEnvelope]) -> None:
        if seen := _observe(delivery.envelope for delivery in deliveries):
            await self._observations.add(seen)


def _observe(messages: Iterable[Envelope]) -> list[Observation]:
    """Return an observation for each answer to one of the orchestrator's tasks."""
    return [
        Observation(
            message.in_reply_to,
            message.sender,
            "answer",
            message.timestamp,
            gist=_digest(message.payload),
            confidence=message.payload.confidence,
        )
        for message in messages
        if message.in_reply_to
        and message.receivers == (ORCHESTRATOR,)
        and not isinstance(message.payload, payloads.IntentProposed)
    ]


def _digest(answer: payloads.Payload) -> str | None:
    """Return a value that is the same for two answers that would take a ticket the same way."""
    match answer:
        case payloads.Failed():
            return None
        case payloads.IntentClassified(intent=intent):
            return derive_id(intent.label)
        case payloads.Evidence(candidate=candidate):
            return derive_id(candidate and candidate.id)
        case payloads.OrderFound(claim=claim, question=question):
            verdict = claim and (claim.order.id, claim.wish, claim.granted, claim.action)
            return derive_id(verdict, question and question.options)
        case payloads.FactsFound(facts=facts):
            return derive_id([(fact.name, fact.value) for fact in facts])
        case payloads.ReplyDrafted(draft=draft):
            return derive_id(draft.text.split(), draft.citations, draft.action)
        case payloads.PlanSuggested(steps=steps):
            return derive_id(steps)
    return derive_id(answer.kind)
