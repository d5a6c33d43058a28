"""Keeps the resolutions of erased past tickets until their erasure has found every copy.

Other tickets quote a resolution with placeholders, where a reviewer may have typed the original
words again. Only the original shows those. They are kept as rows of `documents` under the
erasure's pseudonym, in a collection that no agent or route reads.
"""

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import PastTicket
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.content import documents

ERASED_RESOLUTIONS = "erased_resolutions"


class ErasedResolutions:
    """The resolutions that are erased under one pseudonym."""

    def __init__(self, database: Database, pseudonym: str) -> None:
        self._database = database
        self._pseudonym = pseudonym
        self._ours = (documents.c.collection == ERASED_RESOLUTIONS) & (
            documents.c.owner == pseudonym
        )

    async def remove_past_tickets(
        self, connection: AsyncConnection, chosen: ColumnElement[bool]
    ) -> int:
        """Delete these past tickets, keep their resolutions, and return how many there were."""
        query = select(documents.c.content).where(
            documents.c.collection == PastTicket.collection, chosen
        )
        found = map(PastTicket.model_validate_json, filter(None, await connection.scalars(query)))
        shared = {"collection": ERASED_RESOLUTIONS, "revision": 0, "owner": self._pseudonym}
        if rows := [{**shared, "id": t.id, "content": t.resolution} for t in found if t.resolution]:
            await connection.execute(self._database.upsert(documents, "content", "owner"), rows)
        history = Collection(self._database, PastTicket)
        return await history.remove(connection, chosen, under=self._pseudonym)

    async def by_id(self) -> dict[str, str]:
        async with self._database.read() as connection:
            rows = await connection.execute(select(documents).where(self._ours))
        return {row.id: row.content for row in rows}

    async def discard(self) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(delete(documents).where(self._ours))
