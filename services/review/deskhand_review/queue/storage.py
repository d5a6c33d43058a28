"""Stores the tickets that wait for a person. `listing` reads them."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, delete, exists
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.payloads import ReviewTicket
from deskhand.contracts.ticket import TicketState
from deskhand.infra.store import Database
from deskhand.infra.store.bulk import Bulk
from deskhand.infra.store.tables.review import review_queue, review_terms
from deskhand.infra.store.tickets import load_tickets
from deskhand_review.queue.search_terms import MAX_INDEXED_WORDS, OPENING_LENGTH, terms_of


class ReviewQueue:
    """Adds and removes the queue's entries, with their search terms."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._add_terms = Bulk.insert(database, review_terms)

    async def add(self, requests: Sequence[tuple[str, ReviewTicket]]) -> None:
        """Queue the tickets, given by id. A request for a later round replaces the one before.

        One for a ticket that has been erased meanwhile is dropped.
        """
        stored = await load_tickets(self._database, {key for key, _ in requests})
        in_order = sorted(requests, key=lambda request: (request[0], request[1].round))
        tasks = {key: task for key, task in in_order if key in stored}
        if not tasks:
            return
        entries = [
            {
                "ticket_id": key,
                "round": task.round,
                "summary": task.summary,
                "reason": task.handoff.reason.value,
                "waiting_since": task.waiting_since,
            }
            for key, task in tasks.items()
        ]
        upsert = self._database.upsert(review_queue, *entries[0], newer_by="round")
        async with self._database.transaction() as connection:
            fresh = list(
                await connection.scalars(upsert.returning(review_queue.c.ticket_id), entries)
            )
            await self._delete_terms(connection, fresh)
            terms = [
                {"term": term, "waiting_since": tasks[key].waiting_since, "ticket_id": key}
                for key in fresh
                for term in _terms(stored[key].state, tasks[key])
            ]
            await self._add_terms(connection, terms)

    async def remove(self, ended: Sequence[tuple[str, int]]) -> None:
        """Remove the entries, given by ticket id and round. An entry for a later round stays."""
        if not ended:
            return
        statement = delete(review_queue).where(
            review_queue.c.ticket_id == bindparam("id"), review_queue.c.round <= bindparam("ended")
        )
        async with self._database.transaction() as connection:
            await connection.execute(statement, [{"id": i, "ended": t} for i, t in sorted(ended)])
            await self._delete_terms(connection, [key for key, _ in ended], unless_queued=True)

    async def _delete_terms(
        self, connection: AsyncConnection, ids: Collection[str], *, unless_queued: bool = False
    ) -> None:
        removal = delete(review_terms).where(self._database.among(review_terms.c.ticket_id, ids))
        queued = exists().where(review_queue.c.ticket_id == review_terms.c.ticket_id)
        await connection.execute(removal.where(~queued) if unless_queued else removal)


def _terms(ticket: TicketState, task: ReviewTicket) -> set[int]:
    text = f"{ticket.id} {ticket.customer_id or ''} {ticket.opening[:OPENING_LENGTH]}"
    return terms_of(text, task.handoff.reason, task.intent, most=MAX_INDEXED_WORDS)
