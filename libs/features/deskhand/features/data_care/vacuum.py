"""Clears SQLite's files of what was deleted."""

from sqlalchemy import text

from deskhand.infra.store import Database

BUSY_TIMEOUT_MILLISECONDS = 1_000
"""Writers wait while a checkpoint waits for readers, and a backup reads for long."""


async def vacuum(database: Database) -> bool:
    """Rewrite SQLite's files, and return False if a reader still holds old pages.

    Postgres's files are not ours to rewrite.

    `secure_delete` is not enough: it misses the copies that rows leave as they move between pages.
    """
    if database.is_postgres:
        return True
    if not await _truncate_wal(database):  # and so no rewrite is wasted
        return False
    async with database.read() as connection:
        await connection.execute(text("VACUUM"))
    return await _truncate_wal(database)


async def _truncate_wal(database: Database) -> bool:
    async with database.read() as connection:
        try:
            await connection.execute(text(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MILLISECONDS}"))
            busy = await connection.scalar(text("PRAGMA wal_checkpoint(TRUNCATE)"))
        finally:
            await connection.invalidate()  # so that nobody else gets it, with its short timeout
    return not busy
