"""Loads tickets as callers must see them: the stored state, plus what was accepted since.

`intake` is always read first. A message leaves it only after it has reached the state and the
trail, so in that order a message can be seen twice, but never missed.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import NamedTuple

from sqlalchemy import select, true

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.contracts.payloads import (
    ConversationCompacted,
    CustomerWrote,
    PersonTookOver,
    TicketNoted,
    TicketRested,
)
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets.errors import UnknownTicket
from deskhand.features.tickets.intake import unrecorded_messages, unrecorded_tickets
from deskhand.infra.bus import TracedEnvelope
from deskhand.infra.store import Database
from deskhand.infra.store.tables.intake import intake
from deskhand.infra.store.tables.orchestrator import trail
from deskhand.infra.store.tickets import TicketFilter, find_tickets, load_tickets, load_trails
from deskhand.shell.batcher import Batcher

RECHECK_SECONDS = 2
"""A broadcast can be missed, so a waiting caller also looks for itself this often."""
WAITERS_PER_BACKOFF = 100
"""With each further so many callers, they look that much more seldom."""
PROGRESS_SECONDS = 0.25

_TICKET_ID = re.compile("[0-9a-f]{32}")


class TicketSnapshot(NamedTuple):
    """A ticket's state as callers see it, and whether it is at rest."""

    ticket: TicketState
    at_rest: bool
    """False also while a decision is on its way to the orchestrator."""


class TicketLookup:
    """Reads tickets, and waits for them to come to rest."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._load = Batcher(self._load_snapshots)
        self._watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._closing = False

    async def ticket(self, ticket_id: str, *, wait: float = 0, busy: bool = False) -> TicketState:
        """Return the ticket once it is at rest, or after `wait` seconds. Raises UnknownTicket.

        `busy` saves the first look, when the caller has only just given the ticket work.
        """
        clock = asyncio.get_running_loop().time
        deadline = clock() + wait
        with self._watching(ticket_id) as changed:
            while True:
                if busy:
                    recheck = RECHECK_SECONDS * (1 + len(self._watchers) // WAITERS_PER_BACKOFF)
                    await self._pause(changed, min(deadline - clock(), recheck))
                snapshot = await self._snapshot(ticket_id)
                if snapshot.at_rest or self._closing or clock() >= deadline:
                    return snapshot.ticket
                busy = True

    async def watch(self, ticket_id: str) -> AsyncGenerator[TicketState]:
        """Yield the ticket now, and whenever it has changed, until the service closes.

        States that follow each other quickly are skipped. Raises UnknownTicket.
        """
        shown = None
        with self._watching(ticket_id) as changed:
            while True:
                ticket, at_rest = await self._snapshot(ticket_id)
                if ticket != shown:
                    yield (shown := ticket)
                if self._closing:
                    return
                await self._pause(changed, RECHECK_SECONDS if at_rest else PROGRESS_SECONDS)

    def stop_waiting(self) -> None:
        """Wake all waiting callers, and let no later one wait."""
        self._closing = True
        for watchers in self._watchers.values():
            for rested in watchers:
                rested.set()

    async def handle_broadcasts(self, broadcasts: Sequence[TracedEnvelope]) -> None:
        for envelope, _ in broadcasts:
            if isinstance(envelope.payload, TicketRested | TicketNoted):
                for rested in self._watchers.get(envelope.conversation_id, ()):
                    rested.set()

    async def trail(self, ticket_id: str) -> list[Envelope]:
        """Return every message about a ticket, causes before effects. Raises UnknownTicket."""
        await self.ticket(ticket_id)
        accepted = await unrecorded_messages(self._database, intake.c.conversation_id == ticket_id)
        recorded = await load_trails(self._database, [ticket_id])
        messages = {m.msg_id: m for m in (*(envelope for envelope, _ in accepted), *recorded)}
        return sorted(messages.values(), key=lambda message: message.timestamp)

    async def page(
        self, wanted: TicketFilter, *, before: str | None, limit: int
    ) -> tuple[list[TicketState], str | None]:
        """Return up to `limit` tickets, newest first, and the next page's cursor if any."""
        earlier = intake.c.conversation_id < before if before else true()
        real = intake.c.conversation_id > AFTER_TRIALS
        waiting = await unrecorded_tickets(self._database, real & earlier, limit=limit + 1)
        stored = await find_tickets(self._database, wanted, before=before, limit=limit + 1)
        ids = sorted({*waiting, *stored}, reverse=True)
        snapshots = await self._load_snapshots(ids[:limit])
        tickets = [s.ticket for s in snapshots if s and wanted.matches(s.ticket)]
        return tickets, ids[limit - 1] if len(ids) > limit else None

    @contextmanager
    def _watching(self, ticket_id: str) -> Iterator[asyncio.Event]:
        if not _TICKET_ID.fullmatch(ticket_id):
            raise UnknownTicket
        self._watchers[ticket_id].add(changed := asyncio.Event())
        try:
            yield changed
        finally:
            self._watchers[ticket_id].remove(changed)
            if not self._watchers[ticket_id]:
                del self._watchers[ticket_id]

    async def _pause(self, changed: asyncio.Event, seconds: float) -> None:
        if not self._closing:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await changed.wait()
            changed.clear()

    async def _snapshot(self, ticket_id: str) -> TicketSnapshot:
        if (snapshot := await self._load(ticket_id)) is None:
            raise UnknownTicket
        return snapshot

    async def _restore_compacted(self, tickets: Sequence[TicketState]) -> None:
        records = {ticket.id: ticket.earlier.records for ticket in tickets if ticket.earlier}
        query = select(trail.c.envelope).where(
            self._database.among(trail.c.conversation_id, records),
            self._database.among(trail.c.msg_id, chain(*records.values())),
        )
        async with self._database.read() as connection:
            found = map(Envelope.model_validate_json, await connection.scalars(query))
        moved = {
            record.msg_id: record.payload.messages
            for record in found
            if isinstance(record.payload, ConversationCompacted)
        }
        for ticket in tickets:
            middle = (message for key in records[ticket.id] for message in moved.get(key, ()))
            first, *last = ticket.messages
            ticket.messages, ticket.earlier = (first, *middle, *last), None

    async def _load_snapshots(self, ids: Sequence[str]) -> list[TicketSnapshot | None]:
        accepted = await unrecorded_messages(
            self._database, self._database.among(intake.c.conversation_id, ids)
        )
        stored = await load_tickets(self._database, ids)
        tickets = {key: versioned.state for key, versioned in stored.items()}
        if compacted := [ticket for ticket in tickets.values() if ticket.earlier]:
            await self._restore_compacted(compacted)
        in_flight = set()
        for envelope, traceparent in accepted:
            key, payload = envelope.conversation_id, envelope.payload
            if key in tickets and envelope.msg_id in tickets[key].heard:
                continue
            in_flight.add(key)
            if isinstance(payload, CustomerWrote):
                ticket = tickets.setdefault(
                    key, TicketState.initial(envelope, payload, traceparent)
                )
                ticket.add_customer_message(envelope, payload)
            elif isinstance(payload, PersonTookOver) and key in tickets:
                tickets[key].taken_over_by = tickets[key].taken_over_by or payload.by
        return [
            TicketSnapshot(tickets[key], tickets[key].stage.at_rest and key not in in_flight)
            if key in tickets
            else None
            for key in ids
        ]
