"""The delivery log: the outbox as operators see it."""

from datetime import UTC, datetime

from pydantic import AwareDatetime
from sqlalchemy import ColumnElement, delete, select, update

from deskhand.contracts.base import Contract, Identifier
from deskhand.contracts.events import EventType
from deskhand.contracts.text import OptionalLabel
from deskhand.features.deliveries.outbox import DeliveryState
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.deliveries import deliveries

PRUNE_PAGE = 1_000


class LoggedDelivery(Contract):
    id: str
    """A webhook has this as its `webhook-id`."""
    ticket_id: str
    destination: str
    type: EventType
    state: DeliveryState
    attempts: int
    created_at: AwareDatetime
    tried_at: AwareDatetime | None
    due_at: AwareDatetime | None
    """When it is tried next. Null once it is finished."""
    detail: str | None
    """What came of the last attempt."""


class DeliveryFilter(Contract):
    """Deliveries must have each of these values that is set."""

    ticket_id: Identifier | None = None
    destination: OptionalLabel = None
    state: DeliveryState | None = None


class DeliveryLog:
    """Lists, retries and prunes deliveries."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(
        self, wanted: DeliveryFilter, *, before: str | None, limit: int
    ) -> list[LoggedDelivery]:
        """Return a page of matching deliveries, the newest first."""
        names = ["ticket_id", "state", "destination"]
        if wanted.state is DeliveryState.SENT:
            names = ["ticket_id", "destination", "state"]
        # Only the narrowest may use its index. SQLite has no statistics to choose by.
        conditions: list[ColumnElement[bool]] = []
        for name in names:
            if value := getattr(wanted, name):
                column = deliveries.c[name].concat("") if conditions else deliveries.c[name]
                conditions.append(column == str(value))
        if before:
            conditions.append(deliveries.c.id < before)
        return await self._find(*conditions, limit=limit)

    async def find(self, delivery_id: str) -> LoggedDelivery | None:
        return next(iter(await self._find(deliveries.c.id == delivery_id, limit=1)), None)

    async def retry(self, delivery: LoggedDelivery) -> bool:
        """Make a delivery due now, with those behind it.

        Return False if it is under way or done.
        """
        waiting = deliveries.c.state == DeliveryState.PENDING.value
        failed = deliveries.c.state == DeliveryState.FAILED.value
        due = update(deliveries).values(state=DeliveryState.PENDING.value, due_at=datetime.now(UTC))
        line = due.filter_by(ticket_id=delivery.ticket_id, destination=delivery.destination)
        async with self._database.transaction() as connection:
            result = await connection.execute(due.filter_by(id=delivery.id).where(waiting | failed))
            if result.rowcount:
                await connection.execute(line.where(waiting))
        return bool(result.rowcount)

    async def prune(self, *, before: datetime) -> None:
        """Delete old deliveries.

        Unfinished ones go too: their destination is no longer configured, or long dead.
        """
        old = select(deliveries.c.id).where(deliveries.c.created_at < before).limit(PRUNE_PAGE)
        while True:
            async with self._database.read() as connection:
                ids = list(await connection.scalars(old))
            if not ids:
                return
            async with self._database.transaction() as connection:
                await connection.execute(
                    delete(deliveries).where(self._database.among(deliveries.c.id, ids))
                )

    async def _find(self, *conditions: ColumnElement[bool], limit: int) -> list[LoggedDelivery]:
        query = select(*(deliveries.c[name] for name in LoggedDelivery.model_fields))
        query = query.where(*conditions).order_by(deliveries.c.id.desc()).limit(limit)
        async with self._database.read() as connection:
            return [LoggedDelivery(**row) for row in (await connection.execute(query)).mappings()]
