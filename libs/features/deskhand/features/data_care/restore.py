"""Fills an empty database from a backup, in one transaction."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select, text
from sqlalchemy.exc import IntegrityError

from deskhand.features.accounts import AuditLog
from deskhand.features.data_care.backup_file import (
    BackupHeader,
    decode_value,
    read_batches,
    tables_in,
    verify_backup,
)
from deskhand.features.data_care.restore_holds import RestoreHolds, hold_unfinished
from deskhand.infra.settings import SetupError
from deskhand.infra.store import Database
from deskhand.infra.store.migrations import VERSION_TABLE, lock_schema, revision_of, upgrade


class RestoreResult(NamedTuple):
    """What a restore has done."""

    header: BackupHeader
    rows: Counter[str]
    """By table."""
    held: RestoreHolds


async def restore(database: Database, path: Path, *, moving: bool, by: str) -> RestoreResult:
    """Load the rows into the schema that they came from, and then migrate it.

    `moving` says that the original has done nothing since the backup, so nothing need be held.
    Raises SetupError, and then the database is as it was.
    """
    header = verify_backup(path)
    async with database.transaction() as connection:
        await lock_schema(database, connection)
        await connection.run_sync(_clear_schema)
        await connection.run_sync(upgrade, header.revision)
        rows = await connection.run_sync(_fill, path)
        await connection.run_sync(upgrade)
        held = RestoreHolds() if moving else await hold_unfinished(connection)
        taken = f"{header.taken_at:%Y-%m-%dT%H:%M:%SZ}"
        detail = f"rows {rows.total()}, held tickets {held.tickets}, deliveries {held.deliveries}"
        await AuditLog(database).record(by, "backup.restore", taken, detail, connection)
    return RestoreResult(header, rows, held)


def _clear_schema(connection: Connection) -> None:
    """Drop Deskhand's tables, which must be empty.

    Any command may have made the tables. Those of other programs are left alone.
    """
    if revision_of(connection) is None:
        return
    tables = tables_in(connection)
    if used := [t.name for t in tables if connection.scalar(select(exists().select_from(t)))]:
        raise SetupError(
            f"The database is not empty: it has rows in {', '.join(used)}. Restore into a new "
            "data folder or a new database, before Deskhand first starts on it."
        )
    for table in reversed(tables):
        table.drop(connection)
    connection.execute(text(f"DROP TABLE {VERSION_TABLE}"))


def _fill(connection: Connection, path: Path) -> Counter[str]:
    tables, counts = {table.name: table for table in tables_in(connection)}, Counter[str]()
    for table in tables.values():
        connection.execute(delete(table))  # what a migration has put there is in the backup too
    for section, rows in read_batches(path):
        try:
            table = tables[section.table]
            columns = [table.c[name] for name in section.columns]
            values = [
                {c.name: decode_value(value, c) for c, value in zip(columns, row, strict=True)}
                for row in rows
            ]
            connection.execute(insert(table), values)
        except KeyError, TypeError, ValueError, IntegrityError:
            problem = f"{path} has rows for {section.table!r} that do not fit its own schema."
            raise SetupError(problem) from None
        counts[table.name] += len(rows)
    if connection.dialect.name == "postgresql":  # or it plans queries as for empty tables
        connection.execute(text("ANALYZE"))
    return counts
