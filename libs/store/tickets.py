"""Reading tickets and their trails. Only the orchestrator writes them."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.contracts.model import Contract
from deskhand.contracts.text import OptionalLabel
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import HandoffReason, Stage, Status
from deskhand.store.database import Database
from deskhand.store.tables.orchestrator import tickets, trail


class Versioned(NamedTuple):
    state: TicketState
    version: int


class TicketFilter(Contract):
    """Tickets must have each of these values that is set."""

    status: Status | None = None
    stage: Stage | None = None
    intent: OptionalLabel = None
    handoff_reason: HandoffReason | None = None
    customer_id: OptionalLabel = None

    def matches(self, ticket: TicketState) -> bool:
        values = filter_values(ticket)
        return all(values[name] == wanted for name, wanted in self if wanted is not None)


def filter_values(ticket: TicketState) -> dict[str, str | None]:
    """The parts of a ticket's state that are also columns, so that lists can filter on them."""
    intent, handoff = ticket.context.intent, ticket.context.handoff
    return {
        "status": ticket.status.value,
        "stage": ticket.stage.value,
        "intent": intent.label if intent else None,
        "handoff_reason": handoff.reason.value if handoff else None,
        "customer_id": ticket.customer_id,
    }


async def load_tickets(database: Database, ids: Collection[str]) -> dict[str, Versioned]:
    query = select(tickets.c.id, tickets.c.state, tickets.c.version)
    async with database.read() as connection:
        rows = await connection.execute(query.where(database.among(tickets.c.id, ids)))
    return {
        key: Versioned(TicketState.model_validate_json(state), version)
        for key, state, version in rows
    }


async def handoff_reasons(database: Database, ids: Collection[str]) -> dict[str, str | None]:
    """Of those that are stored."""
    query = select(tickets.c.id, tickets.c.handoff_reason).where(database.among(tickets.c.id, ids))
    async with database.read() as connection:
        return {row.id: row.handoff_reason for row in await connection.execute(query)}


async def find_tickets(
    database: Database, wanted: TicketFilter, *, before: str | None, limit: int
) -> list[str]:
    """Ids, the newest first. Trials are left out."""
    conditions: list[ColumnElement[bool]] = [
        tickets.c[name] == str(value) for name, value in wanted if value is not None
    ]
    conditions.append(tickets.c.id > AFTER_TRIALS)
    if before:
        conditions.append(tickets.c.id < before)
    query = select(tickets.c.id).where(*conditions).order_by(tickets.c.id.desc()).limit(limit)
    async with database.read() as connection:
        return list(await connection.scalars(query))


async def load_trails(database: Database, ids: Collection[str]) -> list[Envelope]:
    """In no particular order."""
    query = select(trail.c.envelope).where(database.among(trail.c.conversation_id, ids))
    async with database.read() as connection:
        return [Envelope.model_validate_json(text) for text in await connection.scalars(query)]
