"""Bring a database to the schema that this version expects."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.infra.settings import SetupError
from deskhand.infra.store.database import Database

FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[:4] for path in FOLDER.glob("versions/[0-9]*.py"))
VERSION_TABLE = "alembic_version"
_POSTGRES_LOCK = int.from_bytes(b"deskhand")


async def migrate(database: Database) -> None:
    """Upgrade the database to the latest schema.

    It is safe to call from many processes at once: one migrates, and the others wait for it.
    """
    async with database.transaction() as connection:
        await lock_schema(database, connection)
        await connection.run_sync(upgrade)


async def lock_schema(database: Database, connection: AsyncConnection) -> None:
    """Lock the schema until the transaction ends.

    This also makes SQLite's changes of schema part of the transaction.
    """
    lock = f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})"
    await connection.execute(text(lock if database.is_postgres else "BEGIN IMMEDIATE"))


def revision_of(connection: Connection) -> str | None:
    """Return the schema's revision, or None if Deskhand has never used the database.

    Raises SetupError if a newer one has.
    """
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    current: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if current not in REVISIONS:
        raise SetupError(
            f"The database has schema {current}, and this Deskhand knows up to "
            f"{REVISIONS[-1]}. Upgrade Deskhand, or point it at another database."
        )
    return current


def upgrade(connection: Connection, to: str = REVISIONS[-1]) -> None:
    """Run the migrations up to `to`, within the caller's transaction."""
    if revision_of(connection) == to:
        return

    # Imported late: most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, to)
