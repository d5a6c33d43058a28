"""Deletes the tickets that have outlived the retention period."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, exists, select

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.enums import Status
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.features.data_care.ticket_rows import (
    BATCH,
    TICKET_COLUMNS,
    lessons_of,
    remove_tickets,
)
from deskhand.infra.settings import Settings
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.intake import intake
from deskhand.infra.store.tables.orchestrator import tickets

# A message that is accepted while its ticket is deleted must stay. It begins the ticket anew.
_COLUMNS = [column for column in TICKET_COLUMNS if column.table not in (tickets, intake)]


async def expire_batch(database: Database, settings: Settings) -> int:
    """Delete up to `BATCH` tickets in one transaction, and return how many.

    None goes while Kafka may still deliver its first message again.
    """
    if settings.retention.days is None:
        return 0
    hours = max(24 * settings.retention.days, settings.kafka.retention_hours)
    expired = (
        tickets.c.status.in_([Status.RESOLVED, Status.CLOSED])
        & (tickets.c.updated_at < datetime.now(UTC) - timedelta(hours=hours))
        & (tickets.c.id > AFTER_TRIALS)
        & ~exists().where(intake.c.conversation_id == tickets.c.id)
    )
    async with database.read() as connection:
        found = (await connection.scalars(select(tickets.c.id).where(expired).limit(BATCH))).all()
    if not found:
        return 0
    # The condition is tested again under the rows' locks: a customer may just have written.
    removal = delete(tickets).where(database.among(tickets.c.id, found), expired)
    async with database.transaction() as connection:
        ids = (await connection.scalars(removal.returning(tickets.c.id))).all()
        await remove_tickets(database, connection, ids, _COLUMNS)
        if not settings.retention.keep_lessons:
            await Collection(database, PastTicket).remove(connection, lessons_of(ids))
    return len(ids)
