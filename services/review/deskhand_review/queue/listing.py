"""Lists the queue, the longest wait first, at a cost that does not grow with it.

One page reads `WINDOW` tickets along one index: the queue's own, or that of the rarest term asked
for. All else is checked for those tickets alone, by subqueries that a planner cannot turn into a
scan.
"""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Select, Subquery, and_, func, literal, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.enums import Stage
from deskhand.infra.store import Database
from deskhand.infra.store.tables.columns import UtcDateTime
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand.infra.store.tables.review import review_queue, review_terms
from deskhand.language.terms import words
from deskhand_review.queue.claims import ReviewClaims
from deskhand_review.queue.filters import QueueFilter, QueuePosition
from deskhand_review.queue.search_terms import MAX_QUERY_WORDS, terms_of
from deskhand_review.queue.ticket_stats import seen_intents

WINDOW = 500
MAX_WINDOWS_PER_CLAIM = 4


class QueueEntry(NamedTuple):
    """One row of the queue page."""

    ticket_id: str
    summary: str
    reason: str
    waiting_since: datetime
    intent: str | None
    customer_id: str | None


class QueuePage(NamedTuple):
    """The tickets that match a filter within one window of the queue."""

    found: list[QueuePosition]
    end: QueuePosition | None
    """Where the window ended, if the queue goes on."""
    claims: Mapping[str, str]

    def following(self, shown: int) -> QueuePosition | None:
        """Return where the next page starts, after `shown` tickets."""
        return self.found[shown - 1] if len(self.found) > shown else self.end


class QueueListing:
    """Pages through the queue, and picks a reviewer's next ticket."""

    def __init__(self, database: Database, claims: ReviewClaims, *, overdue_minutes: float) -> None:
        self._database = database
        self._claims = claims
        self._overdue_after = timedelta(minutes=overdue_minutes)

    @property
    def overdue_before(self) -> datetime:
        return datetime.now(UTC) - self._overdue_after

    async def page(
        self, wanted: QueueFilter, reviewer: str, after: QueuePosition | None
    ) -> QueuePage:
        """Return the matching tickets among the next `WINDOW` after the position `after`."""
        claims = await self._claims.current()
        if wanted.q and not words(wanted.q):
            return QueuePage([], None, claims)
        terms = terms_of(wanted.q or "", wanted.reason, wanted.intent, most=MAX_QUERY_WORDS)
        async with self._database.read() as connection:
            if wanted.view == "mine":
                mine = [key for key, holder in claims.items() if holder == reviewer]
                window = _window_query(None, after).where(
                    self._database.among(review_queue.c.ticket_id, mine)
                )
            else:
                window = _window_query(rarest := await _rarest_term(connection, terms), after)
                terms -= {rarest}
            if wanted.view == "overdue":
                window = window.where(window.selected_columns.waiting_since < self.overdue_before)
            rows = (await connection.execute(_with_matches(window.subquery(), terms))).all()
        taken = claims if wanted.view == "unclaimed" else {}
        found = [
            QueuePosition(since, key) for since, key, fits in rows if fits and key not in taken
        ]
        return QueuePage(
            found, QueuePosition(*rows[-1][:2]) if len(rows) == WINDOW else None, claims
        )

    async def claim_next(
        self, wanted: QueueFilter, reviewer: str, after: QueuePosition | None
    ) -> str | None:
        """Claim the first ticket that nobody else holds, and return its id."""
        for _ in range(MAX_WINDOWS_PER_CLAIM):
            page = await self.page(wanted, reviewer, after)
            for key in (place.ticket_id for place in page.found):
                free = page.claims.get(key, reviewer) == reviewer
                if free and await self._claims.take(key, reviewer) == reviewer:
                    return key
            if (after := page.end) is None:
                break
        return None

    async def entries(self, places: Collection[QueuePosition]) -> list[QueueEntry]:
        queued = review_queue.c["ticket_id", "summary", "reason", "waiting_since"]
        query = (
            select(*queued, tickets.c.intent, tickets.c.customer_id)
            .join(tickets, tickets.c.id == review_queue.c.ticket_id)
            .where(self._database.among(review_queue.c.ticket_id, (key for _, key in places)))
        )
        async with self._database.read() as connection:
            entries = [QueueEntry(**row) for row in (await connection.execute(query)).mappings()]
        return sorted(entries, key=lambda entry: (entry.waiting_since, entry.ticket_id))

    async def intents(self) -> list[str]:
        """Return the intents that the queue can be filtered by."""
        return await seen_intents(self._database)


def _window_query(term: int | None, after: QueuePosition | None) -> Select[*tuple[Any, ...]]:
    table = review_queue if term is None else review_terms
    order = (table.c.waiting_since, table.c.ticket_id)
    window = select(*order).order_by(*order).limit(WINDOW)
    if after:
        window = window.where(
            tuple_(*order) > tuple_(literal(after[0], UtcDateTime), literal(after[1]))
        )
    return window if term is None else window.where(review_terms.c.term == term)


async def _rarest_term(connection: AsyncConnection, terms: Collection[int]) -> int | None:
    if len(terms) < 2:
        return next(iter(terms), None)
    counts = (
        select(func.count()).select_from(_window_query(term, None).subquery()).scalar_subquery()
        for term in terms
    )
    return min(zip((await connection.execute(select(*counts))).one(), terms, strict=True))[1]


def _with_matches(window: Subquery, terms: Collection[int]) -> Select[*tuple[Any, ...]]:
    """Select each ticket of the window, with whether it still waits and has all the terms.

    The orchestrator has the last word on who waits, so a late message shows no stale entry.
    """
    since, key = window.c.waiting_since, window.c.ticket_id
    stage = select(tickets.c.stage).where(tickets.c.id == key).scalar_subquery()
    listed = select(review_terms.c.term).where(
        review_terms.c.waiting_since == since, review_terms.c.ticket_id == key
    )
    has = (listed.where(review_terms.c.term == term).scalar_subquery() for term in terms)
    fits = and_(*(term.is_not(None) for term in has), stage == Stage.NEEDS_HUMAN.value)
    return select(since, key, fits).order_by(since, key)
