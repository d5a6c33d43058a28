"""Queries over all tickets whose cost does not grow with their number."""

from sqlalchemy import func, select

from deskhand.contracts.envelope import Envelope
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.orchestrator import tickets, trail

MAX_INTENTS = 1_000

_LONG_KINDS = ("customer_wrote", "conversation_compacted")


async def seen_intents(database: Database) -> list[str]:
    """Return the tickets' intents, in order. Unlike DISTINCT, it reads one index entry for each."""
    lowest = select(func.min(tickets.c.intent).label("intent"))
    seen = lowest.where(tickets.c.intent > "").cte("seen", recursive=True)
    following = lowest.where(tickets.c.intent > seen.c.intent).correlate(seen).scalar_subquery()
    seen = seen.union_all(select(following).where(seen.c.intent.is_not(None)))
    async with database.read() as connection:
        intents = await connection.scalars(select(seen.c.intent).limit(MAX_INTENTS))
    return list(filter(None, intents))


async def latest_messages(database: Database, limit: int) -> list[Envelope]:
    """Return the newest tickets' messages, without those that hold a customer's whole text."""
    latest = select(trail.c.envelope).order_by(trail.c.conversation_id.desc()).limit(limit)
    envelope = latest.subquery().c.envelope
    kind = database.as_json(envelope)["payload"]["kind"].as_string()
    query = select(envelope).where(kind.not_in(_LONG_KINDS))
    async with database.read() as connection:
        return [Envelope.model_validate_json(text) for text in await connection.scalars(query)]
