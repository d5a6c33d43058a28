"""Copies what the agents know from the user's database, which is only read, to a scratch one."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Table, insert, select, true, tuple_

from deskhand.contracts.documents import Case
from deskhand.store import Database
from deskhand.store.tables import collections, documents, outcomes, tickets, vectors

PAGE = 500


async def copy_knowledge(source: Database, target: Database) -> None:
    """Documents, their vectors, and the outcomes on which autonomy rests.

    Cases are left out, because their outcomes are there. The revision counters come last, so
    that they cover whatever a running server adds meanwhile.
    """
    await _copy(source, target, documents, documents.c.collection != Case.collection)
    for table in (vectors, outcomes, collections):
        await _copy(source, target, table, true())


async def copy_tickets(source: Database, target: Database, ids: Collection[str]) -> None:
    """Only those that wait for no deadline, so that no work on them is taken up again."""
    wanted = source.among(tickets.c.id, ids) & tickets.c.due_at.is_(None)
    await _copy(source, target, tickets, wanted)


async def _copy(
    source: Database, target: Database, table: Table, wanted: ColumnElement[bool]
) -> None:
    key = list(table.primary_key)
    query = page = select(table).where(wanted).order_by(*key).limit(PAGE)
    async with source.read() as reader, target.transaction() as writer:
        while rows := (await reader.execute(page)).mappings().all():
            await writer.execute(insert(table), [dict(row) for row in rows])
            page = query.where(tuple_(*key) > tuple(rows[-1][column.name] for column in key))
