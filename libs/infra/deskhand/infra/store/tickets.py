"""Queries for tickets and their trails. Only the orchestrator writes them."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from sqlalchemy import and_, select

from deskhand.contracts.base import Contract
from deskhand.contracts.enums import HandoffReason, Stage, Status
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.contracts.text import OptionalLabel
from deskhand.contracts.ticket import TicketState
from deskhand.infra.store.database import Database
from deskhand.infra.store.pagination import newest_first
from deskhand.infra.store.tables.orchestrator import tickets, trail

REACH = 500
"""How many tickets one search with several filters looks at."""


class VersionedTicket(NamedTuple):
    """A ticket's state, and the version of its row."""

    state: TicketState
    version: int


class TicketFilter(Contract):
    """A filter for tickets. They must have each of these values that is set."""

    status: Status | None = None
    stage: Stage | None = None
    intent: OptionalLabel = None
    handoff_reason: HandoffReason | None = None
    customer_id: OptionalLabel = None

    def matches(self, ticket: TicketState) -> bool:
        values = filter_values(ticket)
        return all(values[name] == wanted for name, wanted in self if wanted is not None)


def filter_values(ticket: TicketState) -> dict[str, str | None]:
    """Return the parts of a ticket's state that are also columns, for lists to filter on."""
    intent, handoff = ticket.context.intent, ticket.context.handoff
    return {
        "status": ticket.status.value,
        "stage": ticket.stage.value,
        "intent": intent.label if intent else None,
        "handoff_reason": handoff.reason.value if handoff else None,
        "customer_id": ticket.customer_id,
    }


async def load_tickets(database: Database, ids: Collection[str]) -> dict[str, VersionedTicket]:
    query = select(tickets.c.id, tickets.c.state, tickets.c.version)
    async with database.read() as connection:
        rows = await connection.execute(query.where(database.among(tickets.c.id, ids)))
    return {
        key: VersionedTicket(TicketState.from_json(state), version) for key, state, version in rows
    }


async def handoff_reasons(database: Database, ids: Collection[str]) -> dict[str, str | None]:
    """Return the hand-off reason of each of these tickets that is stored."""
    query = select(tickets.c.id, tickets.c.handoff_reason).where(database.among(tickets.c.id, ids))
    async with database.read() as connection:
        return {row.id: row.handoff_reason for row in await connection.execute(query)}


async def find_tickets(
    database: Database, wanted: TicketFilter, *, before: str | None, limit: int
) -> list[str]:
    """Return the ids of matching tickets, the newest first.

    There are fewer than `limit` only if no more follow. Trials are left out.

    The work does not grow with the number of tickets. So with several filters the search may stop
    early, and then fills up with the ids at which it stopped: check them with `wanted.matches`.
    """
    values = {name: str(value) for name, value in wanted if value is not None}
    newest = partial(newest_first, tickets.c.id, before=before, after=AFTER_TRIALS)
    async with database.read() as connection:
        if len(values) < 2:
            return list(await connection.scalars(newest(*values.items()).limit(limit)))
        reach = max(REACH, limit)
        scans = [newest(value) for value in values.items()]
        ends = select(*(scan.offset(reach).limit(1).scalar_subquery() for scan in scans))
        depths = [end or "" for end in (await connection.execute(ends)).one()]
        rarest = scans[depths.index(min(depths))]
        matches = and_(*(tickets.c[name] == value for name, value in values.items()))
        rows = (await connection.execute(rarest.add_columns(matches).limit(reach))).all()
    found = [key for key, is_match in rows if is_match]
    passed = [key for key, is_match in rows if not is_match] if len(rows) == reach else []
    return sorted((found + passed[::-1])[:limit], reverse=True)


async def load_trails(database: Database, ids: Collection[str]) -> list[Envelope]:
    """Return the messages of these tickets, in no particular order."""
    query = select(trail.c.envelope).where(database.among(trail.c.conversation_id, ids))
    async with database.read() as connection:
        return [Envelope.model_validate_json(text) for text in await connection.scalars(query)]
