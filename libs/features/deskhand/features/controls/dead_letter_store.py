"""The messages that could not be handled, kept where an operator can list and redrive them."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, select, true, update

from deskhand.infra.store.database import Database
from deskhand.infra.store.erased_tickets import erased_among
from deskhand.infra.store.tables.operations import dead_letters


class DeadLetter(NamedTuple):
    """A record that could not be handled, with the cause."""

    id: str
    """The same for the same record, however often it fails."""
    buried_at: datetime
    address: str
    key: str
    value: bytes
    traceparent: str
    error: str
    redriving: bool = False


class DeadLetters:
    """The stored dead letters."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, letters: Sequence[DeadLetter]) -> None:
        """Store dead letters, and drop those of erased tickets."""
        upsert = self._database.upsert(dead_letters, "buried_at", "error", "redriving")
        async with self._database.transaction() as connection:
            erased = await erased_among(self._database, connection, {a.key for a in letters})
            if rows := [letter._asdict() for letter in sorted(letters) if letter.key not in erased]:
                await connection.execute(upsert, rows)

    async def page(
        self, *, after: str | None = None, limit: int, only_redriving: bool = False
    ) -> list[DeadLetter]:
        """Return a page of dead letters, in order of id."""
        query = select(dead_letters).where(
            dead_letters.c.id > (after or ""),
            dead_letters.c.redriving if only_redriving else true(),
        )
        async with self._database.read() as connection:
            rows = await connection.execute(query.order_by(dead_letters.c.id).limit(limit))
        return [DeadLetter(*row) for row in rows]

    async def count(self) -> int:
        async with self._database.read() as connection:
            return await connection.scalar(select(func.count()).select_from(dead_letters)) or 0

    async def latest_failure(self) -> datetime | None:
        async with self._database.read() as connection:
            latest: datetime | None = await connection.scalar(
                select(func.max(dead_letters.c.buried_at))
            )
        return latest

    async def mark_for_redrive(
        self, ids: Sequence[str] | None, *, failed_by: datetime | None = None
    ) -> Sequence[str]:
        """Mark these, or all, for the gateway to publish again, and return their ids.

        With `failed_by`, those that have failed since then or are marked already do not count.
        """
        chosen = true() if ids is None else self._database.among(dead_letters.c.id, ids)
        if failed_by:
            chosen &= (dead_letters.c.buried_at <= failed_by) & ~dead_letters.c.redriving
        async with self._database.transaction() as connection:
            marking = update(dead_letters).where(chosen).values(redriving=True)
            return (await connection.scalars(marking.returning(dead_letters.c.id))).all()

    async def remove(self, ids: Sequence[str], *, only_redriving: bool = False) -> int:
        """Delete these, and return how many there were.

        With `only_redriving`, one that has failed again meanwhile stays.
        """
        statement = delete(dead_letters).where(
            self._database.among(dead_letters.c.id, ids),
            dead_letters.c.redriving if only_redriving else true(),
        )
        async with self._database.transaction() as connection:
            return (await connection.execute(statement)).rowcount

    async def remove_containing(self, fragments: Sequence[bytes]) -> int:
        """Delete those that contain any of the fragments, and return how many.

        A dead letter need not be valid, so its bytes are all there is to go by.
        """
        removed, last = 0, None
        while letters := await self.page(after=last, limit=100):
            if ids := [a.id for a in letters if any(part in a.value for part in fragments)]:
                removed += await self.remove(ids)
            last = letters[-1].id
        return removed
