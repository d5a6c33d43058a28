"""Statements over many rows at once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from sqlalchemy import ColumnElement, Executable, Table, bindparam, func, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.infra.store.database import Database

type Row = Mapping[str, ColumnElement[Any]]
"""Stands for each given row in turn, by column name."""


def insert_rows(database: Database, table: Table, row: Row) -> postgresql.Insert | sqlite.Insert:
    """Return an INSERT of the rows that `row` stands for."""
    return database.insert(table).from_select(list(row), select(*row.values()))


class Bulk:
    """A statement that is built once, and run for many rows at a time.

    Postgres gets each column as one array, which costs both sides far less than row by row.
    """

    def __init__(
        self, database: Database, table: Table, build: Callable[[Row], Executable]
    ) -> None:
        self._arrays = database.is_postgres
        self._names = table.c.keys()
        row: Row = {c.name: bindparam(f"new_{c.name}", type_=c.type) for c in table.c}
        if self._arrays:
            arrays = (bindparam(f"new_{c.name}", type_=ARRAY(c.type)) for c in table.c)
            row = dict(func.unnest(*arrays).table_valued(*self._names).render_derived().c.items())
        self._statement = build(row)

    @classmethod
    def insert(cls, database: Database, table: Table) -> Self:
        """Return a statement that inserts the rows whose key is new."""

        def build(row: Row) -> Executable:
            return insert_rows(database, table, row).on_conflict_do_nothing()

        return cls(database, table, build)

    @classmethod
    def update(cls, database: Database, table: Table) -> Self:
        """Return an update, by `id`, of the rows whose `version` is the stored one plus 1."""

        def build(row: Row) -> Executable:
            follows = (table.c.id == row["id"]) & (table.c.version + 1 == row["version"])
            if database.is_postgres:  # or a plan made for a small table may go on reading it all
                follows &= database.among_given(table.c.id, "new_id")
            return update(table).where(follows).values({k: row[k] for k in row if k != "id"})

        return cls(database, table, build)

    async def __call__(
        self, connection: AsyncConnection, rows: Sequence[Mapping[str, Any]], **shared: object
    ) -> int:
        """Run it, and return how many rows were written.

        `shared` are the statement's other parameters.
        """
        if not rows:
            return 0
        parameters: Any = (
            {f"new_{name}": [row[name] for row in rows] for name in self._names} | shared
            if self._arrays
            else [{f"new_{name}": row[name] for name in self._names} | shared for row in rows]
        )
        return (await connection.execute(self._statement, parameters)).rowcount
