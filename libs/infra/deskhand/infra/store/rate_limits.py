"""Rate limits that all replicas share. A row holds the time of a key's next free slot."""

from sqlalchemy import case

from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.operations import rate_limits


class RateLimits:
    """Hands out evenly spaced time slots, by key."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def reserve(self, key: str, *, spacing: float, now: float, latest: float) -> float | None:
        """Reserve a slot at least `spacing` seconds from any other for `key`, and return its time.

        None if that would be after `latest`, and then nothing is reserved.
        """
        next_at = rate_limits.c.next_at
        reservation = (
            self._database.insert(rate_limits)
            .values(key=key, next_at=now + spacing)
            .on_conflict_do_update(
                index_elements=rate_limits.primary_key,
                set_={"next_at": case((next_at > now, next_at), else_=now) + spacing},
                where=next_at <= latest,
            )
            .returning(next_at)
        )
        async with self._database.transaction() as connection:
            following = await connection.scalar(reservation)
        return None if following is None else float(following) - spacing
