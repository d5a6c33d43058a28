"""Sums by hour and by day, in UTC. Reading a period costs the same however many tickets it had."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.enums import Stage
from deskhand.contracts.ids import new_id
from deskhand.features.dashboard.measures import Measure
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.dashboard import totals
from deskhand.infra.store.tables.orchestrator import tickets

COUNTED_BACKLOG = 2_000
_EVER = ("ever", datetime.fromtimestamp(0, UTC))


class Interval(StrEnum):
    HOUR = auto()
    DAY = auto()

    @property
    def length(self) -> timedelta:
        return timedelta(hours=1 if self is Interval.HOUR else 24)

    def start(self, at: datetime) -> datetime:
        hour = at.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        return hour if self is Interval.HOUR else hour.replace(hour=0)


class Totals:
    """Adds to the running totals, and reads them.

    Each instance adds to rows of its own, so no writer ever waits for another's lock.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._writer = new_id()
        insert = database.insert(totals)
        self._add = insert.on_conflict_do_update(
            index_elements=totals.primary_key,
            set_={"amount": totals.c.amount + insert.excluded.amount},
        )

    async def add(
        self, connection: AsyncConnection, amounts: Mapping[tuple[datetime, str], int]
    ) -> None:
        """Add amounts, given by hour and measure.

        It takes one statement, or none if every amount is zero.
        """
        sums = Counter[tuple[str, datetime, str]]()
        for (hour, measure), amount in amounts.items():
            sums[Interval.HOUR, hour, measure] += amount
            sums[Interval.DAY, Interval.DAY.start(hour), measure] += amount
            if measure == Measure.BACKLOG:
                sums[*_EVER, measure] += amount
        rows = [
            {"span": span, "start": start, "measure": name, "writer": self._writer, "amount": more}
            for (span, start, name), more in sums.items()
            if more
        ]
        if rows:
            await connection.execute(self._add, rows)

    async def since(self, span: Interval, first: datetime) -> dict[datetime, Counter[str]]:
        """Return the totals by the start of each hour or day in which something counted."""
        key = (totals.c.start, totals.c.measure)
        query = select(*key, func.sum(totals.c.amount)).group_by(*key)
        async with self._database.read() as connection:
            rows = await connection.execute(
                query.where(totals.c.span == span, totals.c.start >= first)
            )
        found = defaultdict[datetime, Counter[str]](Counter)
        for start, measure, amount in rows:
            found[start][measure] = int(amount)
        return dict(found)

    async def backlog(self) -> int:
        """Return how many tickets wait for a person now.

        Counting them is exact but takes time. The running total is quick, but does not know of
        tickets that were erased while they waited. So it serves only for a long queue.
        """
        waiting = select(tickets.c.id).where(tickets.c.stage == Stage.NEEDS_HUMAN)
        count = select(func.count()).select_from(waiting.limit(COUNTED_BACKLOG).subquery())
        total = select(func.sum(totals.c.amount)).where(totals.c.span == _EVER[0])
        async with self._database.read() as connection:
            counted = await connection.scalar(count) or 0
            if counted < COUNTED_BACKLOG:
                return counted
            return max(counted, int(await connection.scalar(total) or 0))
