"""Copies what the agents know from the user's database, which is only read, to a sandbox."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Table, insert, select, true, tuple_

from deskhand.contracts.documents import Case, Order, PastTicket
from deskhand.features.data_care.erased_resolutions import ERASED_RESOLUTIONS
from deskhand.features.shop.action_journal import ActionJournal
from deskhand.infra.store import Database
from deskhand.infra.store.tables.actions import effects
from deskhand.infra.store.tables.content import collections, documents, vectors
from deskhand.infra.store.tables.fits import fits
from deskhand.infra.store.tables.orchestrator import outcomes, tickets

PAGE = 500


async def copy_knowledge(
    source: Database, target: Database, *, customers: Collection[str], excluding: Collection[str]
) -> None:
    """Copy the documents, all that was computed from them, and the outcomes behind autonomy.

    Of the orders, only these `customers`' are copied, and no past ticket in `excluding`.
    Cases are left out, because their outcomes are there. The revision counters come last, so that
    they cover whatever a running server adds meanwhile.
    """
    kind = documents.c.collection
    withheld = (kind == PastTicket.collection) & source.among(documents.c.id, excluding)
    shared = kind.not_in((Case.collection, Order.collection, ERASED_RESOLUTIONS)) & ~withheld
    theirs = (kind == Order.collection) & source.among(documents.c.owner, customers)
    for wanted in (shared, theirs):
        await _copy(source, target, documents, wanted)
    for table in (vectors, fits, outcomes, collections):
        await _copy(source, target, table, true())


async def copy_tickets(source: Database, target: Database, ids: Collection[str]) -> None:
    """Copy those of the tickets that wait for no deadline, so that no work is taken up again."""
    wanted = source.among(tickets.c.id, ids) & tickets.c.due_at.is_(None)
    await _copy(source, target, tickets, wanted)


async def copy_actions(source: Database, target: Database, *, excluding: Collection[str]) -> None:
    """Copy the journal of actions, except for those that these tickets asked for."""
    after = None
    while entries := await ActionJournal(source).page(after=after, limit=PAGE):
        keys = [entry.id for entry in entries if entry.ticket_id not in excluding]
        await _copy(source, target, effects, source.among(effects.c.key, keys))
        after = entries[-1].id


async def _copy(
    source: Database, target: Database, table: Table, wanted: ColumnElement[bool]
) -> None:
    key = list(table.primary_key)
    query = page = select(table).where(wanted).order_by(*key).limit(PAGE)
    async with source.read() as reader, target.transaction() as writer:
        while rows := (await reader.execute(page)).mappings().all():
            await writer.execute(insert(table), [dict(row) for row in rows])
            page = query.where(tuple_(*key) > tuple(rows[-1][column.name] for column in key))
