"""Limits the automatic replies to one customer, so that no two machines can talk for ever.

Questions are counted as they are accepted, not replies as they are sent: each question gets one
at most, and so the cap also holds for a hundred tickets that arrive at once.
"""

import time
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter

from sqlalchemy import Double, Executable, bindparam, case, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.ids import derive_id
from deskhand.infra.store import Database
from deskhand.infra.store.bulk import Bulk, Row, insert_rows
from deskhand.infra.store.tables.operations import rate_limits

DAY = 86_400
_PREFIX = "replies:"


class ReplyLimit:
    """A leaky bucket for each customer. Its row holds the time at which it will be empty."""

    def __init__(self, database: Database, per_day: int) -> None:
        self._database = database
        self._spacing = DAY / per_day
        self._capacity = DAY + min(1, self._spacing / 2)  # against rounding
        self._add = Bulk(database, rate_limits, self._add_statement)
        self._levels = select(rate_limits).where(database.among_given(rate_limits.c.key, "keys"))

    def _add_statement(self, row: Row) -> Executable:
        insertion = insert_rows(self._database, rate_limits, row)
        empty_at, now = rate_limits.c.next_at, bindparam("now", type_=Double)
        level = case((empty_at < now, 0), else_=empty_at - now)
        return insertion.on_conflict_do_update(
            index_elements=rate_limits.primary_key,
            set_={"next_at": insertion.excluded.next_at + level},
        )

    async def admit(self, connection: AsyncConnection, customers: Sequence[str]) -> list[bool]:
        """Count one question for each of `customers`, and return which are within the limit."""
        now, keys = time.time(), [_PREFIX + derive_id(customer) for customer in customers]
        remaining = Counter(keys)
        rows = [{"key": key, "next_at": now + n * self._spacing} for key, n in remaining.items()]
        await self._add(connection, sorted(rows, key=itemgetter("key")), now=now)
        buckets = await connection.execute(self._levels, {"keys": list(remaining)})
        levels = {key: empty - now for key, empty in buckets}
        if overflowing := [key for key, level in levels.items() if level > self._capacity]:
            full = update(rate_limits).where(self._database.among(rate_limits.c.key, overflowing))
            await connection.execute(full.values(next_at=now + DAY))
        within = []
        for key in keys:
            remaining[key] -= 1
            within.append(levels[key] - remaining[key] * self._spacing <= self._capacity)
        return within

    async def delete_empty_buckets(self) -> None:
        ours = rate_limits.c.key.startswith(_PREFIX)
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(rate_limits).where(ours, rate_limits.c.next_at < time.time())
            )
