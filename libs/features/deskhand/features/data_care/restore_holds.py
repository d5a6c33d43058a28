"""Keeps a restored system from doing again what the original went on to do after the backup.

The orchestrator does the rest: it reads the time of the restore, and hands the open tickets off.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from pydantic_core import from_json, to_json
from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.enums import Status
from deskhand.contracts.events import EventType
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.features.data_care.last_restore import record_restore
from deskhand.features.deliveries.outbox import DeliveryState
from deskhand.infra.store.tables.deliveries import deliveries, helpdesk_links
from deskhand.infra.store.tables.intake import intake
from deskhand.infra.store.tables.orchestrator import outbox, tickets, trail

DETAIL = "It was unfinished in a backup that was restored, and may have arrived since."

_OPEN = (tickets.c.status == Status.PROCESSING.value) & (tickets.c.id >= AFTER_TRIALS)
_IN_TRAIL = select(trail).where(
    trail.c.conversation_id == intake.c.conversation_id, trail.c.msg_id == intake.c.msg_id
)
_WAITING = select(intake.c.conversation_id).where(
    intake.c.conversation_id >= AFTER_TRIALS, ~_IN_TRAIL.exists()
)
# Other webhooks go on: they bring the customer nothing, and each keeps its id.
_REACHES_A_CUSTOMER = (deliveries.c.type == EventType.REPLIED.value) | deliveries.c.destination.in_(
    select(helpdesk_links.c.helpdesk)
)


class RestoreHolds(NamedTuple):
    """How many tickets and deliveries a restore has left to people."""

    tickets: int = 0
    deliveries: int = 0


async def hold_unfinished(connection: AsyncConnection) -> RestoreHolds:
    """Leave the open tickets, and the replies that were on their way, to people."""
    now = datetime.now(UTC)
    await record_restore(connection, now)
    wake = update(tickets).where(_OPEN).values(due_at=now).returning(tickets.c.id)
    open_ids = set(await connection.scalars(wake))
    await _withdraw_tasks(connection, open_ids)
    unsent = await connection.execute(
        update(deliveries)
        .where(deliveries.c.due_at.is_not(None), _REACHES_A_CUSTOMER)
        .values(state=DeliveryState.FAILED.value, due_at=None, detail=DETAIL)
    )
    return RestoreHolds(len(open_ids.union(await connection.scalars(_WAITING))), unsent.rowcount)


async def _withdraw_tasks(connection: AsyncConnection, ticket_ids: set[str]) -> None:
    """Remove these tickets' messages from the outbox.

    A request for an action may be among them, and still within its deadline.
    """
    for row in await connection.execute(select(outbox)):
        this_row = outbox.c.id == row.id
        if kept := [entry for entry in from_json(row.entries) if entry[0] not in ticket_ids]:
            entries = to_json(kept).decode()
            await connection.execute(update(outbox).where(this_row).values(entries=entries))
        else:
            await connection.execute(delete(outbox).where(this_row))
