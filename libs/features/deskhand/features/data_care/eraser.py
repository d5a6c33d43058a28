"""Carries erasures out, in passes that can be repeated and cut short at any point.

An erasure is finished once a pass finds nothing. Passes then go on, ever more rarely, for as long
as Kafka may still deliver a message about its tickets.
"""

from datetime import UTC, datetime, timedelta
from itertools import batched
from typing import Any

from sqlalchemy import Row, delete, select, update

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.features.accounts import AuditLog
from deskhand.features.data_care.erased_resolutions import ErasedResolutions
from deskhand.features.data_care.redaction import Redaction, RedactionResult
from deskhand.features.data_care.ticket_rows import BATCH, lessons_of, remove_tickets
from deskhand.features.data_care.vacuum import vacuum
from deskhand.infra.settings import Settings
from deskhand.infra.store import Database
from deskhand.infra.store.documents import pseudonym
from deskhand.infra.store.erased_tickets import list_as_erased
from deskhand.infra.store.fitted_models import drop_outdated_fits
from deskhand.infra.store.tables.content import documents, vectors
from deskhand.infra.store.tables.erasures import erased_tickets, erasures
from deskhand.infra.store.tables.orchestrator import tickets

SETTLE = timedelta(seconds=2)
"""For the agents to drop the documents, and for work that was under way to be stored."""
LEASE = timedelta(seconds=30)
"""It only saves other replicas the same work. A pass may safely outlast it."""
LATE = timedelta(hours=1)
"""How long after a ticket's last change a search's answer is still looked for in its trail."""


class Eraser:
    """Deletes and redacts what the requested erasures cover."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._recheck_period = timedelta(hours=settings.kafka.retention_hours)

    async def run_due(self) -> None:
        """Give each erasure that is due one pass."""
        due = select(erasures).where(erasures.c.due_at <= datetime.now(UTC))
        async with self._database.read() as connection:
            rows = (await connection.execute(due)).all()
        clean = [
            row for row in rows if await self._claim(row) and await self._pass_finds_nothing(row)
        ]
        cleared = all(row.finished_at for row in clean) or await vacuum(self._database)
        for row in clean:
            if cleared:
                await self._finish(row)
            else:
                await self._update(row, due_at=datetime.now(UTC) + SETTLE)

    async def _claim(self, erasure: Row[Any]) -> bool:
        now = datetime.now(UTC)
        claim = update(erasures).where(erasures.c.id == erasure.id, erasures.c.due_at <= now)
        async with self._database.transaction() as connection:
            return (await connection.execute(claim.values(due_at=now + LEASE))).rowcount == 1

    async def _pass_finds_nothing(self, erasure: Row[Any]) -> bool:
        """Make a pass, and return whether it was clean.

        If not, or if it is too early to tell, another is set.
        """
        began = datetime.now(UTC)
        await self._list_late_trials(erasure)
        removed = await self._remove_tickets(erasure) + await self._remove_models_and_vectors(
            erasure
        )
        since = erasure.searched_at and erasure.searched_at - LATE
        found = await Redaction(self._database, erasure.pseudonym).run(since=since)
        searched_at = None if found is RedactionResult.COPIES else began
        if removed or found is not RedactionResult.NOTHING or began < erasure.requested_at + SETTLE:
            due_at = datetime.now(UTC) + SETTLE
            await self._update(erasure, searched_at=searched_at, finished_at=None, due_at=due_at)
            return False
        await ErasedResolutions(self._database, erasure.pseudonym).discard()
        await self._update(erasure, searched_at=searched_at)
        return True

    async def _list_late_trials(self, erasure: Row[Any]) -> None:
        """List the customer's trials that began after the request.

        A gateway in the middle of the labelled cases goes on to try one that is erased.
        """
        query = select(tickets.c.id, tickets.c.customer_id).where(
            tickets.c.id < AFTER_TRIALS, tickets.c.updated_at >= erasure.requested_at - LATE
        )
        async with self._database.read() as connection:
            trials = await connection.execute(query)
        if ids := [key for key, owner in trials if owner and pseudonym(owner) == erasure.pseudonym]:
            async with self._database.transaction() as connection:
                await list_as_erased(self._database, connection, ids, erasure.id)

    async def _remove_tickets(self, erasure: Row[Any]) -> int:
        query = select(erased_tickets.c.id).where(erased_tickets.c.erasure_id == erasure.id)
        async with self._database.read() as connection:
            ids = (await connection.scalars(query)).all()
        removed, resolutions = 0, ErasedResolutions(self._database, erasure.pseudonym)
        for batch in batched(ids, BATCH, strict=False):
            async with self._database.transaction() as connection:
                removed += await remove_tickets(self._database, connection, batch)
                removed += await resolutions.remove_past_tickets(connection, lessons_of(batch))
        return removed

    async def _remove_models_and_vectors(self, erasure: Row[Any]) -> int:
        """Delete stored models and vectors: an agent may have been embedding a deleted document."""
        deleted = select(documents.c.id).where(
            documents.c.owner == erasure.pseudonym,
            documents.c.collection == PastTicket.collection,
            documents.c.content.is_(None),
        )
        theirs = (vectors.c.collection == PastTicket.collection) & vectors.c.id.in_(deleted)
        async with self._database.transaction() as connection:
            removed = (await connection.execute(delete(vectors).where(theirs))).rowcount
            return removed + await drop_outdated_fits(connection)

    async def _finish(self, erasure: Row[Any]) -> None:
        """Mark the erasure as finished, and schedule its next check if it needs one."""
        now, ours = datetime.now(UTC), erasures.c.id == erasure.id
        age = now - erasure.requested_at
        due_at = (
            min(now + age, erasure.requested_at + self._recheck_period)
            if age < self._recheck_period
            else None
        )
        finish = update(erasures).where(ours, erasures.c.finished_at.is_(None))
        async with self._database.transaction() as connection:
            await connection.execute(update(erasures).where(ours).values(due_at=due_at))
            if (await connection.execute(finish.values(finished_at=now))).rowcount:
                audit = AuditLog(self._database)
                await audit.record("system:eraser", "erasure.finish", erasure.id, "", connection)
            if due_at is None:
                listed = erased_tickets.c.erasure_id == erasure.id
                await connection.execute(delete(erased_tickets).where(listed))

    async def _update(self, erasure: Row[Any], **values: datetime | None) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                update(erasures).where(erasures.c.id == erasure.id).values(values)
            )
