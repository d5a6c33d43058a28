"""Bring a database to the schema that this version expects."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from deskhand.settings import SetupError
from deskhand.store.database import Database

FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[:4] for path in FOLDER.glob("versions/[0-9]*.py"))
_POSTGRES_LOCK = int.from_bytes(b"deskhand")


async def migrate(database: Database) -> None:
    """Safe to call from many processes at once: one migrates, and the others wait for it."""
    async with database.transaction() as connection:
        lock = f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})"
        await connection.execute(text(lock if database.is_postgres else "BEGIN IMMEDIATE"))
        await connection.run_sync(_upgrade)


def _upgrade(connection: Connection) -> None:
    if inspect(connection).has_table("alembic_version"):
        current = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if current == REVISIONS[-1]:
            return
        if current not in REVISIONS:
            raise SetupError(
                f"The database has schema {current}, and this Deskhand knows up to "
                f"{REVISIONS[-1]}. Upgrade Deskhand, or point it at another database."
            )

    # Imported late: most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
