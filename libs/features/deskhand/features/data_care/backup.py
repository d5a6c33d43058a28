"""Copies the database, as it was at one moment, into one file. The services go on working."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select, text

from deskhand.contracts.version import __version__
from deskhand.features.data_care.backup_file import (
    BackupHeader,
    BackupSection,
    encode_value,
    open_writer,
    tables_in,
)
from deskhand.infra.settings import SetupError
from deskhand.infra.store import Database
from deskhand.infra.store.migrations import revision_of

FETCH_ROWS = 100

_POSTGRES_SNAPSHOT = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    "SET LOCAL idle_in_transaction_session_timeout = 0",  # the disk may be slow
)


async def back_up(database: Database, path: Path) -> Counter[str]:
    """Write a backup, and return the rows by table.

    An older database is copied as it is, not migrated.

    This keeps `database` busy, and blocks the event loop as it writes: run it in its own process.
    """
    counts = Counter[str]()
    with open_writer(path) as write:
        async with database.transaction() as connection:
            for statement in _POSTGRES_SNAPSHOT if database.is_postgres else ["BEGIN"]:
                await connection.execute(text(statement))
            if (revision := await connection.run_sync(revision_of)) is None:
                raise SetupError("Deskhand has never run on this database. Nothing was written.")
            write(BackupHeader(revision=revision, version=__version__, taken_at=datetime.now(UTC)))
            for table in await connection.run_sync(tables_in):
                write(BackupSection(table=table.name, columns=table.columns.keys()))
                everything = select(table).execution_options(yield_per=FETCH_ROWS)
                async with connection.stream(everything) as result:
                    async for rows in result.partitions():
                        for row in rows:
                            write([encode_value(value) for value in row])
                        counts[table.name] += len(rows)
        write({"rows": counts.total()})
    return counts
