"""Connections to SQLite or Postgres, and the few places where the two differ."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from typing import Any, Self

from sqlalchemy import (
    JSON,
    ColumnElement,
    Table,
    any_,
    bindparam,
    cast,
    event,
    exc,
    func,
    literal,
    make_url,
    type_coerce,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from deskhand.infra.settings import Settings, SetupError

_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgres": "postgresql+asyncpg",
    "postgresql": "postgresql+asyncpg",
}
# SQLSTATE classes: connection, transaction state, rollback, resources, shutdown, system.
_TRANSIENT_SQLSTATES = ("08", "25", "40", "53", "57", "58")
_POSTGRES_SETTINGS = {
    # A frozen process must not keep its locks from the other replicas.
    "idle_in_transaction_session_timeout": "15s",
    # Queries go by index. A plan that reads a whole table looks cheapest while the table is small,
    # and would stay in use as it grows, until the next ANALYZE.
    **{f"enable_{way}": "off" for way in ("seqscan", "bitmapscan", "hashjoin", "mergejoin")},
    "jit": "off",
}


class StoreUnavailable(Exception):
    """The database could not do this now. A transaction may or may not have been committed."""


class Database:
    """A pool of connections to SQLite or Postgres."""

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
            url = url.set(drivername=_DRIVERS[url.get_backend_name()])
        except exc.ArgumentError, KeyError, ValueError:
            raise SetupError(
                "database_url must look like postgresql://USER:PASSWORD@HOST:5432/NAME "
                "or sqlite:///FILE."
            ) from None
        if mode := url.query.get("sslmode"):  # libpq's name, which hosted databases hand out
            url = url.difference_update_query(["sslmode"]).update_query_dict({"ssl": str(mode)})
        self.is_postgres = url.get_backend_name() == "postgresql"
        options: dict[str, object] = {"timeout": 30}
        if self.is_postgres:
            options["server_settings"] = _POSTGRES_SETTINGS
        self._engine = create_async_engine(
            url, connect_args=options, hide_parameters=True, max_overflow=5
        )
        self._writer: AbstractAsyncContextManager[None] = nullcontext()
        if self.is_postgres:
            self._reader = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        else:
            self._reader = self._engine  # the driver begins a transaction only to write
            self._writer = asyncio.Lock()  # or all writers but one would sleep and poll
            event.listen(self._engine.sync_engine, "connect", _configure_sqlite)

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Open the configured database, or else a SQLite file in the data folder."""
        if settings.database_url:
            return cls(settings.database_url.get_secret_value())
        return cls(f"sqlite:///{settings.data_file('deskhand.db')}")

    def read(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """Open a connection for reading. Each statement sees all that was committed before it."""
        return _connect(self._reader)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        """Open a transaction.

        It is durable on leaving the block, and rolled back if that raises.
        """
        async with self._writer, _connect(self._engine) as connection, connection.begin():
            yield connection

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """Return an INSERT that has the ON CONFLICT clauses."""
        return postgresql.insert(table) if self.is_postgres else sqlite.insert(table)

    def upsert(
        self, table: Table, *columns: str, newer_by: str | None = None
    ) -> postgresql.Insert | sqlite.Insert:
        """Return an INSERT that replaces these columns of a row with the same primary key.

        With `newer_by`, it does so only if that column's value rises.
        """
        insert = self.insert(table)
        return insert.on_conflict_do_update(
            index_elements=table.primary_key,
            set_={name: insert.excluded[name] for name in columns},
            where=table.c[newer_by] < insert.excluded[newer_by] if newer_by else None,
        )

    def among(self, column: ColumnElement[Any], values: Iterable[Any]) -> ColumnElement[bool]:
        """Return an IN condition.

        On Postgres it is one prepared statement however many values there are.
        """
        if self.is_postgres:
            return column == any_(literal(list(values), postgresql.ARRAY(column.type)))
        return column.in_(list(values))

    def among_given(self, column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
        """Return an IN condition whose list is a parameter, for a statement that is built once."""
        if self.is_postgres:
            return column == any_(bindparam(parameter, type_=postgresql.ARRAY(column.type)))
        return column.in_(bindparam(parameter, expanding=True))

    def as_json(self, text: ColumnElement[str]) -> ColumnElement[Any]:
        """Return a text column as JSON, to be indexed as in `as_json(column)["id"].as_string()`."""
        if self.is_postgres:  # it refuses a whole document that has a NUL in any string
            return cast(func.replace(text, r"\u0000", r"\ufffd"), JSON)
        return type_coerce(text, JSON)

    async def close(self) -> None:
        await self._engine.dispose()


@asynccontextmanager
async def _connect(engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
    try:
        connection = await engine.connect()
    except Exception as error:  # the drivers' own errors come through unwrapped here
        raise StoreUnavailable(str(getattr(error, "orig", error))) from error
    try:
        yield connection
    except (exc.DBAPIError, OSError) as error:
        if _is_outage(error):
            raise StoreUnavailable(str(getattr(error, "orig", error))) from error
        raise
    finally:
        await asyncio.shield(connection.close())


def _is_outage(error: exc.DBAPIError | OSError) -> bool:
    if isinstance(error, OSError | exc.OperationalError) or error.connection_invalidated:
        return True
    return str(getattr(error.orig, "sqlstate", "")).startswith(_TRANSIENT_SQLSTATES)


def _configure_sqlite(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    with suppress(sqlite3.OperationalError):  # another process is making this lasting switch
        cursor.execute("PRAGMA journal_mode = WAL")
    cursor.execute("PRAGMA synchronous = FULL")
    cursor.execute("PRAGMA secure_delete = ON")  # what is erased must not linger in free pages
    cursor.close()
