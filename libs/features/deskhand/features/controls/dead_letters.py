"""Redrives and discards dead letters, and records who did it."""

from datetime import datetime

from deskhand.features.accounts import AuditLog
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.infra.store import Database


async def redrive_dead_letters(
    database: Database, letter_id: str | None, *, by: str, failed_by: datetime | None = None
) -> int:
    """Have the gateway deliver this one again, or with None all, and return how many."""
    if count := await DeadLetters(database).mark_for_redrive(
        None if letter_id is None else [letter_id], failed_by=failed_by
    ):
        await AuditLog(database).record(by, "dead_letter.redrive", letter_id or "all")
    return count


async def discard_dead_letter(database: Database, letter_id: str, *, by: str) -> bool:
    """Delete a dead letter, or return False if it is not listed."""
    if count := await DeadLetters(database).remove([letter_id]):
        await AuditLog(database).record(by, "dead_letter.delete", letter_id)
    return count > 0
