"""The tickets that wait for a person, the longest wait first."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select

from deskhand.contracts.payloads import ReviewTicket
from deskhand.contracts.vocabulary import Stage
from deskhand.store import Database
from deskhand.store.tables.orchestrator import tickets
from deskhand.store.tables.review import review_queue

# The orchestrator has the last word on who waits, so a late or lost message shows no stale entry.
_WAITING = review_queue.join(
    tickets,
    (tickets.c.id == review_queue.c.ticket_id) & (tickets.c.stage == Stage.NEEDS_HUMAN.value),
)


class Entry(NamedTuple):
    ticket_id: str
    round: int
    summary: str
    reason: str
    waiting_since: datetime


class ReviewQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, requests: Sequence[tuple[str, ReviewTicket]]) -> None:
        """By ticket id. A request for a later round replaces the one before."""
        upsert = self._database.upsert(review_queue, *Entry._fields[1:], newer_by="round")
        entries = sorted(
            Entry(key, task.round, task.summary, task.handoff.reason.value, task.waiting_since)
            for key, task in requests
        )
        async with self._database.transaction() as connection:
            await connection.execute(upsert, [entry._asdict() for entry in entries])

    async def remove(self, ended: Sequence[tuple[str, int]]) -> None:
        """By ticket id and round. An entry for a later round stays."""
        if not ended:
            return
        statement = delete(review_queue).where(
            review_queue.c.ticket_id == bindparam("id"), review_queue.c.round <= bindparam("ended")
        )
        async with self._database.transaction() as connection:
            await connection.execute(statement, [{"id": i, "ended": t} for i, t in sorted(ended)])

    async def page(self, *, skip: int, limit: int) -> list[Entry]:
        query = select(review_queue).select_from(_WAITING).offset(skip).limit(limit)
        async with self._database.read() as connection:
            rows = await connection.execute(query.order_by(review_queue.c.waiting_since))
        return [Entry(*row) for row in rows]

    async def size(self) -> int:
        async with self._database.read() as connection:
            return await connection.scalar(select(func.count()).select_from(_WAITING)) or 0
