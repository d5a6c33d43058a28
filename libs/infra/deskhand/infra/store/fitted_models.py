"""Models fitted to past tickets. Their weights tell of those tickets, so they go when one does."""

from typing import NamedTuple

from sqlalchemy import delete, exists, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import PastTicket
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.content import collections, documents
from deskhand.infra.store.tables.fits import fits


class StoredFit(NamedTuple):
    """A fitted model, serialized."""

    digest: str
    """Of all that it was made from."""
    arrays: bytes


async def load_fit(database: Database, name: str) -> StoredFit | None:
    query = select(fits.c.digest, fits.c.arrays).where(fits.c.name == name)
    async with database.read() as connection:
        row = (await connection.execute(query)).first()
    return StoredFit(*row) if row else None


async def store_fit(database: Database, name: str, fit: StoredFit | None, *, revision: int) -> None:
    """Replace the stored model, unless a past ticket was deleted after the history's `revision`."""
    upsert = database.upsert(fits, "revision", "digest", "arrays")
    history = select(collections).where(collections.c.name == PastTicket.collection)
    async with database.transaction() as connection:
        # A deletion holds this row, so it is either seen below or comes after the commit.
        await connection.execute(history.with_for_update(read=True))
        if fit:
            await connection.execute(upsert, {"name": name, "revision": revision, **fit._asdict()})
        await drop_outdated_fits(connection)


async def drop_outdated_fits(connection: AsyncConnection) -> int:
    """Delete the models that may have learnt from a deleted past ticket, and return how many."""
    deleted_since = exists().where(
        documents.c.collection == PastTicket.collection,
        documents.c.revision > fits.c.revision,
        documents.c.content.is_(None),
    )
    return (await connection.execute(delete(fits).where(deleted_since))).rowcount
