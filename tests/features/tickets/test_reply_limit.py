import time

from sqlalchemy import select

from deskhand.features.tickets.reply_limit import DAY, ReplyLimit
from deskhand.infra.store.tables.operations import rate_limits


async def test_the_cap_is_per_customer_comes_back_with_time_and_is_forgotten(database, monkeypatch):
    cap, start = ReplyLimit(database, per_day=2), time.time()

    async def admit(*customers, days):
        with monkeypatch.context() as patch:
            patch.setattr("deskhand.features.tickets.reply_limit.time", Clock(start + days * DAY))
            await cap.delete_empty_buckets()
            async with database.transaction() as connection:
                return await cap.admit(connection, customers)

    assert await admit("ann", "bob", "ann", "ann", days=0) == [True, True, True, False]
    assert await admit("bob", *["ann"] * 100, days=0) == [True] + [False] * 100
    assert await admit("ann", "ann", "ann", days=1.7) == [True, True, False]
    async with database.read() as connection:
        assert len((await connection.execute(select(rate_limits))).all()) == 1


class Clock:
    def __init__(self, now):
        self.time = lambda: now
