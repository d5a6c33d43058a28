"""Redrives and discards dead letters, and records who did it."""

from collections.abc import Sequence
from datetime import datetime

from deskhand.features.accounts import AuditLog
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.infra.store import Database


async def redrive_dead_letters(
    database: Database, ids: Sequence[str] | None, *, by: str, failed_by: datetime | None = None
) -> int:
    """Mark these dead letters, or with None all, to be delivered again, and return how many."""
    if marked := await DeadLetters(database).mark_for_redrive(ids, failed_by=failed_by):
        audit = AuditLog(database)
        async with database.transaction() as connection:
            for subject in ["all"] if ids is None else marked:
                await audit.record(by, "dead_letter.redrive", subject, connection=connection)
    return len(marked)


async def discard_dead_letter(database: Database, letter_id: str, *, by: str) -> bool:
    """Delete a dead letter, or return False if it is not listed."""
    if count := await DeadLetters(database).remove([letter_id]):
        await AuditLog(database).record(by, "dead_letter.delete", letter_id)
    return count > 0
