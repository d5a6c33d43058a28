"""The database, for the commands that work whether Deskhand is running or not.

Each way to it refuses a database that a newer Deskhand has used.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskhand.infra.settings import Settings, SetupError
from deskhand.infra.store import Database
from deskhand.infra.store.migrations import REVISIONS, migrate, revision_of


@asynccontextmanager
async def migrated_database(settings: Settings) -> AsyncIterator[Database]:
    """Open the database, and create or migrate it if need be."""
    async with connected(settings) as database:
        await migrate(database)
        yield database


@asynccontextmanager
async def existing_database(settings: Settings, *, older: bool = False) -> AsyncIterator[Database]:
    """Open the database as it is.

    One that is due for a migration is opened only with `older`. Raises SetupError.
    """
    if database_is_missing(settings):
        raise SetupError(f"{settings.data_dir} has no database. Name the folder with --data-dir.")
    async with connected(settings) as database:
        if await revision(database) not in (REVISIONS if older else REVISIONS[-1:]):
            raise SetupError("This version of Deskhand has not run on the database. Start it.")
        yield database


@asynccontextmanager
async def connected(settings: Settings) -> AsyncIterator[Database]:
    """Open the database, for a caller that checks the schema itself."""
    database = Database.from_settings(settings)
    try:
        yield database
    finally:
        await database.close()


def database_is_missing(settings: Settings) -> bool:
    return not settings.database_url and not (settings.data_dir / "deskhand.db").is_file()


async def revision(database: Database) -> str | None:
    """Return the database's migration revision, if it has one."""
    async with database.read() as connection:
        return await connection.run_sync(revision_of)


def operator_name() -> str:
    """Return who runs the command, for the audit log."""
    return f"shell:{os.environ.get('USER') or os.getuid()}"
