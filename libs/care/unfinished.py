"""Keeps a restored system from doing again what the original went on to do after the backup."""

from typing import NamedTuple

from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.vocabulary import Stage
from deskhand.store import Database
from deskhand.store.deliveries import DeliveryState
from deskhand.store.tables.controls import switches
from deskhand.store.tables.deliveries import deliveries, helpdesk_links
from deskhand.store.tables.desk import intake
from deskhand.store.tables.orchestrator import tickets

DETAIL = "It was unfinished in a backup that was restored, and may have arrived since."

_IN_FLIGHT = (
    select(tickets.c.id)
    .where(tickets.c.stage.not_in([stage for stage in Stage if stage.at_rest]))
    .union(select(intake.c.conversation_id))
    .subquery()
)


class Held(NamedTuple):
    tickets: int = 0
    deliveries: int = 0


async def hold_unfinished(database: Database, connection: AsyncConnection) -> Held:
    """Leave it to people. Webhooks go on: each keeps its id, by which a receiver knows it."""
    if in_flight := await connection.scalar(select(func.count()).select_from(_IN_FLIGHT)) or 0:
        kill_switch = database.insert(switches).values(kind="autonomy_off", name="")
        await connection.execute(kill_switch.on_conflict_do_nothing())
    unsent = await connection.execute(
        update(deliveries)
        .where(deliveries.c.due_at.is_not(None))
        .where(deliveries.c.destination.in_(select(helpdesk_links.c.helpdesk)))
        .values(state=DeliveryState.FAILED.value, due_at=None, detail=DETAIL)
    )
    return Held(in_flight, unsent.rowcount)
