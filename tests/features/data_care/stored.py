"""Tickets written straight to the database, for tests that need no running system."""

from pydantic_core import to_json
from sqlalchemy import insert

from deskhand.contracts.ticket import TicketState
from deskhand.infra.store.tables.intake import intake
from deskhand.infra.store.tables.orchestrator import tickets, trail
from deskhand.infra.store.tickets import filter_values
from tests import builders


async def store_ticket(database, body="Hello", customer_id="ann", *, at=builders.NOON, **state):
    wrote = builders.wrote(body, customer_id=customer_id)
    first = builders.envelope(wrote, timestamp=at, **state.pop("first", {}))
    ticket = TicketState.initial(first, wrote, builders.TRACEPARENT)
    ticket.add_customer_message(first, wrote)
    fields = vars(ticket) | {"status": "closed", "stage": "completed"} | state
    ticket = TicketState.from_json(to_json(fields))
    row = {"id": ticket.id, "version": 1, "updated_at": at, "state": ticket.to_json()}
    await change(database, insert(tickets).values(row | filter_values(ticket)))
    await store_message(database, first)
    return ticket


async def store_message(database, envelope):
    row = envelope.model_dump(include={"conversation_id", "msg_id"})
    await change(database, insert(trail).values(envelope=envelope.for_storage(), **row))


async def change(database, statement):
    async with database.transaction() as connection:
        await connection.execute(statement)


async def store_intake(database, envelope):
    row = envelope.model_dump(include={"msg_id", "conversation_id", "sender"})
    row |= {"envelope": envelope.for_storage(), "traceparent": "", "resend_at": builders.NOON}
    await change(database, insert(intake).values(row))
