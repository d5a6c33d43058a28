"""The database, for the commands that work whether Deskhand is running or not."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskhand.settings import Settings
from deskhand.store import Database
from deskhand.store.migrations import migrate


@asynccontextmanager
async def opened(settings: Settings) -> AsyncIterator[Database]:
    database = Database.from_settings(settings)
    try:
        await migrate(database)
        yield database
    finally:
        await database.close()
