"""Feeds the state machine with messages and deadlines, a batch per transaction."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import batched
from typing import NamedTuple, NoReturn, override

import structlog

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.enums import ORCHESTRATOR, ErrorCode
from deskhand.contracts.envelope import INTAKE, Envelope
from deskhand.contracts.payloads import (
    CustomerWrote,
    DraftScored,
    Failed,
    ReviewerDecided,
    StepRemedied,
)
from deskhand.contracts.ticket import TicketState
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.data_care.last_restore import last_restore
from deskhand.infra.bus import TracedEnvelope
from deskhand.infra.bus.transport import MAX_BATCH
from deskhand.infra.store import StoreUnavailable
from deskhand.infra.store.erased_tickets import erased_among
from deskhand.infra.store.tickets import VersionedTicket, load_tickets
from deskhand.infra.telemetry import Batch, Work
from deskhand.shell import Runtime, Service, repeat
from deskhand.shell.service import Loop
from deskhand_orchestrator.batch_writer import BatchWriter, VersionConflict
from deskhand_orchestrator.change import Change
from deskhand_orchestrator.dispatcher import Dispatcher, DispatchState
from deskhand_orchestrator.machine.advance import AdvanceResult, Event, abandon, advance
from deskhand_orchestrator.machine.conditions import Conditions
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from deskhand_orchestrator.machine.review_events import lesson
from deskhand_orchestrator.machine.system_events import silent_since
from deskhand_orchestrator.metrics import Metrics
from deskhand_orchestrator.outdated_drafts import OutdatedDrafts
from deskhand_orchestrator.projections.dashboard_totals import DashboardTotals
from deskhand_orchestrator.projections.lesson_outcomes import LessonOutcomes
from deskhand_orchestrator.projections.outbound_events import OutboundEvents
from deskhand_orchestrator.projections.shadow_observations import ShadowObserver
from deskhand_orchestrator.state_cache import StateCache

RELAY_SECONDS = 1
DEADLINE_SECONDS = 0.25
DOCUMENT_SECONDS = 0.5
CLOSE_SECONDS = 10
END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)

log = structlog.get_logger()


class _TicketEvent(NamedTuple):
    """An event, with the ticket that it is for."""

    ticket_id: str
    event: Event
    traceparent: str = ""


class Orchestrator(Service):
    """Loads tickets, applies their events through `advance`, and commits the results."""

    name = ORCHESTRATOR

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._verdicts = VerdictStore(runtime.database, runtime.settings.max_error)
        projections = (
            DashboardTotals(runtime.database),
            OutboundEvents(runtime.database, runtime.settings),
            LessonOutcomes(runtime.database),
        )
        self._writer = BatchWriter(runtime.database, runtime.bus, self._verdicts, projections)
        self._dispatcher = Dispatcher(runtime.database, runtime.settings)
        self._metrics = Metrics(runtime.observer.registry)
        self._cache = StateCache(limit=2 * runtime.settings.load.max_in_flight)
        self._shadows = ShadowObserver(runtime.database, runtime.bus)
        self._restored_at: datetime | None = None
        self._outdated = OutdatedDrafts(runtime.database)
        self._recalled: frozenset[str] = frozenset()
        self._one_batch_at_a_time = asyncio.Lock()
        # A bus that stores nothing lost the tasks that were under way when the last process ended.
        self._lost_before = None if runtime.bus.transport.durable else datetime.now(UTC)

    @override
    async def load(self) -> None:
        self._restored_at = await last_restore(self.runtime.database)
        await self._outdated.load()
        await self._verdicts.catch_up()

    @override
    def loops(self) -> Sequence[Loop]:
        return [
            self.runtime.bus.receive(INTAKE, self._admit, grace=0),
            self.runtime.bus.receive(self.name, self._handle),
            self._relay(),
            repeat(self._handle_deadlines, every=DEADLINE_SECONDS),
            repeat(self._follow_documents, every=DOCUMENT_SECONDS),
            repeat(self._retract_in_queue, every=DOCUMENT_SECONDS),
            repeat(self._close_silent, every=CLOSE_SECONDS),
            *self._shadows.loops(),
        ]

    async def _relay(self) -> NoReturn:
        """Publish what is left in the outbox, until the service stops."""
        try:
            await repeat(self._writer.relay, every=RELAY_SECONDS)
        finally:  # or the next process would have agents do the last second's tasks again
            with suppress(StoreUnavailable, TimeoutError):
                async with asyncio.timeout(RELAY_SECONDS), self._one_batch_at_a_time:
                    await self._writer.clear_published()
                    await self._writer.record_answers()

    async def _admit(self, deliveries: Sequence[TracedEnvelope]) -> None:
        """Handle customers' messages as fast as the agents have room for them."""
        while deliveries:
            since = deliveries[0].envelope.timestamp
            room = await self._dispatcher.admit(len(deliveries), waiting_since=since)
            await self._handle(deliveries[:room])
            deliveries = deliveries[room:]

    async def _handle(self, deliveries: Sequence[TracedEnvelope]) -> None:
        await self._apply([_TicketEvent(d.envelope.conversation_id, *d) for d in deliveries])

    async def _handle_deadlines(self) -> None:
        # Also while idle, to know since when an agent is missing.
        withdrawn = (await self._dispatcher.state()).withdrawn
        await self._verdicts.catch_up()  # what other replicas have recorded
        event = DeadlineTick(self._lost_before)
        everyone = self._lost_before or withdrawn - self._recalled
        ids = await self._writer.overdue(END_OF_TIME if everyone else datetime.now(UTC))
        for chunk in batched(ids, MAX_BATCH, strict=False):
            await self._apply([_TicketEvent(ticket_id, event) for ticket_id in chunk])
        self._lost_before, self._recalled = None, withdrawn

    async def _follow_documents(self) -> None:
        if changes := await self._outdated.changes():
            async with self._one_batch_at_a_time:
                self._outdated.forget(changes)

    async def _retract_in_queue(self) -> None:
        async for ids in self._outdated.outdated_in_queue():
            await self._apply([_TicketEvent(ticket_id, DeadlineTick()) for ticket_id in ids])

    async def _close_silent(self) -> None:
        since = silent_since(datetime.now(UTC), self.runtime.settings)
        while ids := await self._writer.silent(before=since, limit=MAX_BATCH):
            await self._apply([_TicketEvent(ticket_id, DeadlineTick()) for ticket_id in ids])
            if len(ids) < MAX_BATCH:
                break

    async def _apply(self, events: Sequence[_TicketEvent]) -> None:
        async with self._one_batch_at_a_time:
            while True:
                with suppress(VersionConflict), self.runtime.observer.batch(self.name) as batch:
                    changes = await self._decide_and_commit(events, batch)
                    break
        for change in changes:
            self._measure(change)

    async def _decide_and_commit(
        self, events: Sequence[_TicketEvent], batch: Batch
    ) -> list[Change]:
        dispatch = await self._dispatcher.state()
        ids = {incoming.ticket_id for incoming in events}
        changed = self._cache.take(ids)
        unread = ids - changed.keys()
        stored = await load_tickets(self.runtime.database, unread) if unread else {}
        outdated = await self._outdated.outdated(t for t, _ in (stored | changed).values())
        changes, received, outgoing = [], [], list[TracedEnvelope]()
        for incoming in await self._without_erased(events, unread - stored.keys()):
            key, event, _ = incoming
            current = changed.get(key) or stored.get(key) or _new_ticket(incoming)
            work = _start_span(batch, incoming, current)
            if current is None:
                work.error_code = "unknown_ticket"
                continue
            ticket, messages = self._advance(current.state, event, dispatch, key in outdated)
            outdated.discard(key)
            if ticket != current.state:
                changed[key] = VersionedTicket(ticket, current.version)
                cause = event if isinstance(event, Envelope) else None
                changes.append(Change(current.state, cause, ticket, messages))
            elif isinstance(event, Envelope) and ORCHESTRATOR in event.receivers:
                work.error_code = "late_or_duplicate"
            if isinstance(event, Envelope):
                received.append(event)
            # Under the ticket, so that a trace lists its steps instead of nesting each in the last.
            outgoing += (work.send(message, under=ticket.traceparent) for message in messages)
        await self._writer.commit(
            list(changed.values()), received, outgoing, self._lessons(changes), changes
        )
        self._cache.keep(changed.values())
        self._shadows.follow(dispatch.shadows, received, outgoing)
        if any(isinstance(delivery.envelope.payload, DraftScored) for delivery in outgoing):
            with suppress(StoreUnavailable):  # the batch is committed, and must not be done again
                await self._verdicts.catch_up()
        return changes

    async def _without_erased(
        self, events: Sequence[_TicketEvent], unknown: set[str]
    ) -> Sequence[_TicketEvent]:
        """Drop the events of erased tickets, which a redelivered message would begin anew."""
        if not unknown:
            return events
        async with self.runtime.database.read() as connection:
            erased = await erased_among(self.runtime.database, connection, unknown)
        return [incoming for incoming in events if incoming.ticket_id not in erased]

    def _lessons(self, changes: Sequence[Change]) -> list[PastTicket]:
        lessons = (
            lesson(before, event.payload)
            for before, event, after, _ in changes
            if isinstance(event, Envelope)
            and isinstance(event.payload, ReviewerDecided)
            and event.msg_id in after.decided[len(before.decided) :]
        )
        return list(filter(None, lessons)) if self.runtime.settings.learn_from_reviews else []

    def _advance(
        self, ticket: TicketState, event: Event, dispatch: DispatchState, outdated: bool
    ) -> AdvanceResult:
        conditions = Conditions(
            now=datetime.now(UTC),
            policy=dispatch.policy,
            routes=dispatch.routes,
            autonomy=self._verdicts.state,
            withdrawn=dispatch.withdrawn,
            restored_at=self._restored_at,
            draft_outdated=outdated,
        )
        try:
            return advance(ticket, event, conditions)
        except Exception as error:
            if isinstance(event, Envelope):
                raise  # it becomes a dead letter, and the ticket still has its deadline
            log.exception("deadline could not be kept", conversation_id=ticket.id)
            return abandon(ticket, conditions, type(error).__name__)

    def _measure(self, change: Change) -> None:
        before, event, ticket, messages = change
        failed = False
        for message in messages:
            self._metrics.count(message, ticket)
            if isinstance(note := message.payload, StepRemedied) and note.agent:
                failed |= isinstance(event, Envelope) and note.agent == event.sender
                if note.cause is not ErrorCode.DECLINED:
                    self._dispatcher.record(note.agent, None)
        if isinstance(event, Envelope) and (task := before.waiting_for(event)) and not failed:
            seconds = (datetime.now(UTC) - task.since).total_seconds()
            self._dispatcher.record(event.sender, seconds)
            self._metrics.agent_seconds(event.sender).observe(seconds)


def _new_ticket(incoming: _TicketEvent) -> VersionedTicket | None:
    """Return a blank ticket if the event is a customer's message: nothing else begins one."""
    _, event, traceparent = incoming
    if isinstance(event, Envelope) and isinstance(event.payload, CustomerWrote):
        return VersionedTicket(TicketState.initial(event, event.payload, traceparent), version=0)
    return None


def _start_span(batch: Batch, incoming: _TicketEvent, current: VersionedTicket | None) -> Work:
    key, event, traceparent = incoming
    parent = traceparent or (current.state.traceparent if current else "")
    if isinstance(event, DeadlineTick):
        return batch.originate("overdue", key, parent)
    work = batch.process(TracedEnvelope(event, parent))
    if isinstance(event.payload, Failed):
        work.error_code = event.payload.code
    return work
