"""Records every action that was ever begun, under a key that allows one for each order.

The effects service writes it, always before it calls the shop and again afterwards. An entry
outlives its ticket, since it is all that stands between an order and a second refund.
"""

from collections.abc import Collection

from pydantic import AwareDatetime
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.after_sales import Effect
from deskhand.infra.store import Database
from deskhand.infra.store.erased_tickets import ERASED, erased_among
from deskhand.infra.store.tables.actions import effects


class JournalEntry(Effect):
    id: str
    """The action's key."""
    ticket_id: str
    tried_at: AwareDatetime
    """Only an approval from after this can lead to another try."""
    idempotency_key: str
    """It changes only after a refusal, which a shop may remember under it."""
    version: int
    updated_at: AwareDatetime
    lease_until: AwareDatetime | None = None
    """Until then a call to the shop may be under way, and nobody else touches this entry."""

    def anonymous(self) -> JournalEntry:
        """Return the next version, which names neither customer nor order.

        Its `id` is a digest of the order's, and so still turns a second action away.
        """
        action = self.action.model_copy(update={"customer_id": ERASED, "order_id": ERASED})
        changes = {"action": action, "detail": None, "version": self.version + 1}
        return self.model_copy(update=changes)


class ActionJournal:
    """The stored record of each action that was begun, and its outcome."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, keys: Collection[str]) -> dict[str, JournalEntry]:
        """Return the entries that have these keys."""
        query = select(effects.c.key, effects.c.entry)
        async with self._database.read() as connection:
            rows = await connection.execute(query.where(self._database.among(effects.c.key, keys)))
        return {key: JournalEntry.model_validate_json(text) for key, text in rows}

    async def page(self, *, after: str | None, limit: int) -> list[JournalEntry]:
        query = select(effects.c.entry).where(effects.c.key > (after or ""))
        async with self._database.read() as connection:
            texts = await connection.scalars(query.order_by(effects.c.key).limit(limit))
        return [JournalEntry.model_validate_json(text) for text in texts]

    async def write(self, entry: JournalEntry) -> bool:
        """Store the entry and return True, if it follows directly on the stored version.

        Nor is anything begun for a ticket that is erased.
        """
        named = entry.action.customer_id != ERASED
        values = _values(entry, entry.ticket_id if named else None)
        first = self._database.insert(effects).values(key=entry.id, **values)
        later = update(effects).where(
            effects.c.key == entry.id, effects.c.version == entry.version - 1
        )
        async with self._database.transaction() as connection:
            if named and await erased_among(self._database, connection, [entry.ticket_id]):
                return False
            result = await connection.execute(
                first.on_conflict_do_nothing() if entry.version == 1 else later.values(values)
            )
        return result.rowcount == 1

    async def anonymise(self, connection: AsyncConnection, ticket_ids: Collection[str]) -> int:
        """Take the names out of these tickets' entries, and return how many there were."""
        theirs = self._database.among(effects.c.ticket_id, ticket_ids)
        query = select(effects.c.entry).where(theirs).with_for_update()
        texts = (await connection.scalars(query)).all()
        for text in texts:
            entry = JournalEntry.model_validate_json(text).anonymous()
            ours = update(effects).where(effects.c.key == entry.id)
            await connection.execute(ours.values(_values(entry, None)))
        return len(texts)


def _values(entry: JournalEntry, ticket_id: str | None) -> dict[str, object]:
    return {"version": entry.version, "entry": entry.model_dump_json(), "ticket_id": ticket_id}
