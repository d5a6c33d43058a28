"""The outbox of deliveries to webhooks and helpdesks.

A row is unfinished while it has a `due_at`. Claiming it moves that to the end of a lease and counts
an attempt. Each later write names the attempt, so one that has been overtaken changes nothing.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, exists, select, update

from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.deliveries import deliveries


class DeliveryState(StrEnum):
    PENDING = auto()
    SENDING = auto()
    SENT = auto()
    SKIPPED = auto()
    """Withheld, because a person has the conversation."""
    FAILED = auto()
    UNKNOWN = auto()
    """It may have arrived, and the helpdesk cannot tell. A person has been asked."""


class PendingDelivery(NamedTuple):
    """A delivery, during one attempt."""

    id: str
    ticket_id: str
    body: str
    attempts: int
    created_at: datetime
    posted_at: datetime | None
    """When a call began that must not be repeated blindly."""
    posted_after: str | None
    """The helpdesk's latest message at that time."""
    arrived: bool


class DeliveryResult(NamedTuple):
    """What to record about an attempt. `due_at` is None if there is to be no other."""

    delivery: PendingDelivery
    state: DeliveryState
    detail: str | None
    due_at: datetime | None


_earlier = deliveries.alias("earlier")
_IS_NEXT_FOR_ITS_TICKET = ~exists().where(
    _earlier.c.ticket_id == deliveries.c.ticket_id,
    _earlier.c.destination == deliveries.c.destination,
    _earlier.c.id < deliveries.c.id,
    _earlier.c.state.in_([DeliveryState.PENDING.value, DeliveryState.SENDING.value]),
)
_FINISH = update(deliveries).where(
    deliveries.c.id == bindparam("delivery"), deliveries.c.attempts == bindparam("attempt")
)
# So that what waits in line is not looked at over and over.
_POSTPONE_FOLLOWERS = (
    update(deliveries)
    .where(
        deliveries.c.ticket_id == bindparam("ticket"),
        deliveries.c.destination == bindparam("to"),
        deliveries.c.id > bindparam("delivery"),
        deliveries.c.attempts == 0,
    )
    .values(due_at=bindparam("until"))
)


class Outbox:
    """One destination's deliveries. Those of one ticket are given out one by one, in order."""

    def __init__(self, database: Database, destination: str) -> None:
        self._database = database
        self.destination = destination

    async def claim(self, limit: int, lease: timedelta) -> list[PendingDelivery]:
        """Take what is due, and what a dead replica left."""
        due = (
            select(deliveries.c.id)
            .where(deliveries.c.destination == self.destination, _IS_NEXT_FOR_ITS_TICKET)
            .where(deliveries.c.due_at <= datetime.now(UTC))
            .order_by(deliveries.c.due_at)
            .limit(limit)
        )
        async with self._database.read() as connection:
            if not await connection.scalar(due.limit(1)):
                return []
        async with self._database.transaction() as connection:
            ids = list(await connection.scalars(due.with_for_update(skip_locked=True)))
            now = datetime.now(UTC)
            rows = await connection.execute(
                update(deliveries)
                .where(self._database.among(deliveries.c.id, ids), deliveries.c.due_at <= now)
                .values(state=DeliveryState.SENDING.value, tried_at=now, due_at=now + lease)
                .values(attempts=deliveries.c.attempts + 1)
                .returning(*(deliveries.c[name] for name in PendingDelivery._fields))
            )
            return [PendingDelivery(*row) for row in rows]

    async def finish(self, results: Sequence[DeliveryResult]) -> list[None]:
        """Record the results of attempts."""
        rows = [
            {
                "delivery": delivery.id,
                "attempt": delivery.attempts,
                "state": state.value,
                "detail": detail,
                "due_at": due_at,
            }
            for delivery, state, detail, due_at in results
        ]
        followers = [
            {
                "ticket": delivery.ticket_id,
                "to": self.destination,
                "delivery": delivery.id,
                "until": due,
            }
            for delivery, _, _, due in results
            if due
        ]
        async with self._database.transaction() as connection:
            await connection.execute(_FINISH, rows)
            if followers:
                await connection.execute(_POSTPONE_FOLLOWERS, followers)
        return [None] * len(results)

    async def about_to_post(self, delivery: PendingDelivery, *, after: str) -> bool:
        """Record that a call may be made. If this returns False, it must not be."""
        return await self._update_attempt(
            delivery, ~deliveries.c.arrived, posted_at=datetime.now(UTC), posted_after=after
        )

    async def not_posted(self, delivery: PendingDelivery) -> None:
        """Record that the call is known to have had no effect."""
        await self._update_attempt(delivery, posted_at=None, posted_after=None)

    async def _update_attempt(
        self, delivery: PendingDelivery, *only: ColumnElement[bool], **values: object
    ) -> bool:
        held = (deliveries.c.id == delivery.id) & (deliveries.c.attempts == delivery.attempts)
        async with self._database.transaction() as connection:
            result = await connection.execute(update(deliveries).where(held, *only).values(values))
        return bool(result.rowcount)

    async def confirm(self, delivery_id: str) -> None:
        """Record that the helpdesk has this delivery's message."""
        ours = (deliveries.c.id == delivery_id) & (deliveries.c.destination == self.destination)
        async with self._database.transaction() as connection:
            await connection.execute(update(deliveries).where(ours).values(arrived=True))
