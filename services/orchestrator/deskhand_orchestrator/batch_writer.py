"""Makes a batch of decisions durable, and then public.

States, trail rows, verdicts, lessons and the outbox row commit together. Messages are published
only afterwards, and again from the outbox if that is not confirmed.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Protocol

from pydantic import TypeAdapter
from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.enums import ORCHESTRATOR, Stage, Status
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import new_id
from deskhand.contracts.payloads import DraftScored
from deskhand.contracts.ticket import TicketState
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.infra.bus import Bus, TracedEnvelope
from deskhand.infra.store import Database
from deskhand.infra.store.bulk import Bulk
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.orchestrator import outbox, tickets, trail
from deskhand.infra.store.tickets import VersionedTicket, filter_values, load_trails
from deskhand_orchestrator.change import Change

RESEND_AFTER = timedelta(seconds=3)
UNRECORDED_ANSWERS = 100
"""Automatic answers are counted in memory, and recorded with the next verdict or at this many."""

# An outbox row lists one commit's messages as (conversation_id, msg_id, traceparent). The trail
# holds their text.
_ENTRIES = TypeAdapter(list[tuple[str, str, str]])
_ADD_TO_OUTBOX = insert(outbox)


class VersionConflict(Exception):
    """Another writer changed or erased one ticket since it was read. Nothing was committed."""


class Projection(Protocol):
    """Keeps rows of its own that follow from tickets' changes, and commit with them."""

    async def write(self, connection: AsyncConnection, changes: Sequence[Change]) -> None: ...


class BatchWriter:
    """Commits a batch's changes in one transaction, and publishes its messages."""

    def __init__(
        self,
        database: Database,
        bus: Bus,
        verdicts: VerdictStore,
        projections: Sequence[Projection] = (),
    ) -> None:
        self._projections = projections
        self._verdicts = verdicts
        self._history = Collection(database, PastTicket)
        self._database = database
        self._bus = bus
        self._published: list[str] = []
        self._answers = Counter[str | None]()
        self._add_to_trail = Bulk.insert(database, trail)
        self._add_tickets = Bulk.insert(database, tickets)
        self._change_tickets = Bulk.update(database, tickets)

    async def commit(
        self,
        changed: Sequence[VersionedTicket],
        received: Sequence[Envelope],
        outgoing: Sequence[TracedEnvelope],
        lessons: Sequence[PastTicket] = (),
        changes: Sequence[Change] = (),
    ) -> None:
        """Store the batch, and then publish `outgoing`.

        `changed` has the versions that were read. Raises VersionConflict if one is out of date.
        """
        in_order = sorted(changed, key=lambda versioned: versioned.state.id)
        new = [_ticket_row(ticket, version) for ticket, version in in_order if not version]
        old = [_ticket_row(ticket, version) for ticket, version in in_order if version]
        messages = [_trail_row(message) for message in (*received, *(d.envelope for d in outgoing))]
        owed = [delivery for delivery in outgoing if self._must_arrive(delivery.envelope)]
        scored = [
            d.envelope.payload for d in outgoing if isinstance(d.envelope.payload, DraftScored)
        ]
        answers, row_id = self._answers + _automatic_answers(changes), new_id()
        async with self._database.transaction() as connection:
            added = await self._add_tickets(connection, new)
            if added + await self._change_tickets(connection, old) < len(changed):
                raise VersionConflict
            await self._add_to_trail(connection, messages)
            if owed:
                await connection.execute(_ADD_TO_OUTBOX, _outbox_row(row_id, owed))
            if answers and (scored or answers.total() >= UNRECORDED_ANSWERS):
                await self._verdicts.write_answers(connection, answers)
                answers.clear()
            if scored:
                await self._verdicts.write(connection, scored)
            if lessons:
                await self._history.write(connection, lessons)
            for projection in self._projections:
                await projection.write(connection, changes)
        self._answers = answers
        await self._bus.send(outgoing)
        if owed:
            self._published.append(row_id)

    async def record_answers(self) -> None:
        """Record the automatic answers that are counted in memory only."""
        if self._answers:
            async with self._database.transaction() as connection:
                await self._verdicts.write_answers(connection, self._answers)
            self._answers.clear()

    def _must_arrive(self, message: Envelope) -> bool:
        """Return whether the message needs the outbox.

        A broadcast may be missed. On a bus that stores nothing, so may a task: it has its deadline,
        and a new process takes up its ticket at once.
        """
        if message.reply_by:
            return self._bus.transport.durable
        return message.receivers not in ((), (ORCHESTRATOR,))

    async def relay(self) -> None:
        """Publish what a crash or an outage left in the outbox, and clear what is out."""
        due = select(outbox).where(outbox.c.resend_at <= datetime.now(UTC)).order_by(outbox.c.id)
        async with self._database.read() as connection:
            rows = (await connection.execute(due)).all()
        for row in rows:
            if row.id not in self._published:
                entries = _ENTRIES.validate_json(row.entries)
                recorded = await load_trails(self._database, {entry[0] for entry in entries})
                by_id = {envelope.msg_id: envelope for envelope in recorded}
                await self._bus.send(
                    TracedEnvelope(by_id[key], parent)
                    for _, key, parent in entries
                    if key in by_id  # or it was erased
                )
                self._published.append(row.id)
        await self.clear_published()

    async def clear_published(self) -> None:
        """Delete the outbox rows whose messages have been published."""
        if published := self._published[:]:
            async with self._database.transaction() as connection:
                await connection.execute(
                    delete(outbox).where(self._database.among(outbox.c.id, published))
                )
            del self._published[: len(published)]

    async def overdue(self, by: datetime) -> list[str]:
        """Return the ids of the tickets with a wait that was due by then."""
        async with self._database.read() as connection:
            return list(
                await connection.scalars(select(tickets.c.id).where(tickets.c.due_at <= by))
            )

    async def silent(self, *, before: datetime, limit: int) -> list[str]:
        """Return the ids of tickets that have waited for their customer since then."""
        resolved = tickets.c.status == Status.RESOLVED.value
        asked = (tickets.c.status == Status.PROCESSING.value) & (
            tickets.c.stage == Stage.WAITING_CUSTOMER.value
        )
        old = tickets.c.updated_at <= before
        query = select(tickets.c.id).where((resolved & old) | (asked & old))
        async with self._database.read() as connection:
            return list(await connection.scalars(query.limit(limit)))


def _automatic_answers(changes: Sequence[Change]) -> Counter[str | None]:
    """Count, by article, the answers that these changes sent under a proof."""
    return Counter(
        after.basis.article
        for before, _, after, _ in changes
        if after.basis and after.basis.place and after.basis is not before.basis
    )


def _ticket_row(ticket: TicketState, version: int) -> dict[str, object]:
    return {
        "id": ticket.id,
        "version": version + 1,
        "due_at": ticket.due_at,
        "updated_at": ticket.updated_at,
        "state": ticket.to_json(),
        **filter_values(ticket),
    }


def _trail_row(envelope: Envelope) -> dict[str, str]:
    return {
        "conversation_id": envelope.conversation_id,
        "msg_id": envelope.msg_id,
        "envelope": envelope.for_storage(),
    }


def _outbox_row(row_id: str, owed: Sequence[TracedEnvelope]) -> dict[str, object]:
    entries = [(sent.conversation_id, sent.msg_id, parent) for sent, parent in owed]
    return {
        "id": row_id,
        "resend_at": datetime.now(UTC) + RESEND_AFTER,
        "entries": _ENTRIES.dump_json(entries).decode(),
    }
