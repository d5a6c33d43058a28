"""Finds and removes a ticket's rows in every table."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Column, ColumnElement, delete, false, or_
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.ids import lesson_id
from deskhand.features.shop.action_journal import ActionJournal
from deskhand.infra.store import Database
from deskhand.infra.store.tables import metadata
from deskhand.infra.store.tables.actions import effects
from deskhand.infra.store.tables.content import documents
from deskhand.infra.store.tables.operations import dead_letters
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand.infra.store.tables.review import findings

BATCH = 200
"""Tickets in one transaction."""

TICKET_COLUMNS: list[Column[Any]] = [
    tickets.c.id,
    dead_letters.c.key,
    *(
        column
        for table in metadata.sorted_tables
        for column in table.columns
        if column.name in ("ticket_id", "conversation_id") and table is not effects
    ),
]
"""A row goes with the ticket that it names here. A new table need only use one of those names."""


async def remove_tickets(
    database: Database,
    connection: AsyncConnection,
    ids: Collection[str],
    columns: Iterable[Column[Any]] = TICKET_COLUMNS,
) -> int:
    """Delete their rows, and make their actions anonymous. Returns how many rows that was."""
    statements = [delete(column.table).where(database.among(column, ids)) for column in columns]
    statements.append(delete(findings).where(findings_of(ids)))
    deleted = [(await connection.execute(statement)).rowcount for statement in statements]
    return sum(deleted) + await ActionJournal(database).anonymise(connection, ids)


def findings_of(ticket_ids: Iterable[str]) -> ColumnElement[bool]:
    """Return the condition for these tickets' findings."""
    return _starts_with(findings.c.id, ticket_ids)


def lessons_of(ticket_ids: Iterable[str]) -> ColumnElement[bool]:
    """Return the condition for the past tickets that reviews of these have left in the history."""
    return _starts_with(documents.c.id, (lesson_id(key, 0).removesuffix("0") for key in ticket_ids))


def _starts_with(column: ColumnElement[str], prefixes: Iterable[str]) -> ColumnElement[bool]:
    """Return the condition that the column has one of the prefixes.

    Unlike LIKE, a range uses the index. SQLite needs the one around them all for that.
    """

    def within(first: str, last: str) -> ColumnElement[bool]:
        return (column >= first) & (column < f"{last}~")

    if not (ordered := sorted(prefixes)):
        return false()
    return within(ordered[0], ordered[-1]) & or_(*map(within, ordered, ordered, strict=False))
