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
        self._brim = DAY + min(1, self._spacing / 2)  # against rounding
        self._pour = Bulk(database, rate_limits, self._pouring)
        self._levels = select(rate_limits).where(database.among_given(rate_limits.c.key, "keys"))

    def _pouring(self, row: Row) -> Executable:
        pour = insert_rows(self._database, rate_limits, row)
        empty_at, now = rate_limits.c.next_at, bindparam("now", type_=Double)
        level = case((empty_at < now, 0), else_=empty_at - now)
        return pour.on_conflict_do_update(
            index_elements=rate_limits.primary_key, set_={"next_at": pour.excluded.next_at + level}
        )

    async def admit(self, connection: AsyncConnection, customers: Sequence[str]) -> list[bool]:
        """For each of these questions, whether it is within its customer's cap."""
        now, keys = time.time(), [_PREFIX + derive_id(customer) for customer in customers]
        to_come = Counter(keys)
        rows = [{"key": key, "next_at": now + n * self._spacing} for key, n in to_come.items()]
        await self._pour(connection, sorted(rows, key=itemgetter("key")), now=now)
        poured = await connection.execute(self._levels, {"keys": list(to_come)})
        levels = {key: empty - now for key, empty in poured}
        if spilt := [key for key, level in levels.items() if level > self._brim]:
            full = update(rate_limits).where(self._database.among(rate_limits.c.key, spilt))
            await connection.execute(full.values(next_at=now + DAY))
        within = []
        for key in keys:
            to_come[key] -= 1
            within.append(levels[key] - to_come[key] * self._spacing <= self._brim)
        return within

    async def forget_the_quiet(self) -> None:
        ours = rate_limits.c.key.startswith(_PREFIX)
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(rate_limits).where(ours, rate_limits.c.next_at < time.time())
            )
