"""Looks at the tickets as a whole that cost the same however many there are."""

from sqlalchemy import func, select

from deskhand.contracts.envelope import Envelope
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.orchestrator import tickets, trail

MAX_INTENTS = 1_000

_LONG = ("customer_wrote", "conversation_compacted")


async def seen_intents(database: Database) -> list[str]:
    """In order. It leaps through the index from each to the next, where DISTINCT would read all."""
    lowest = select(func.min(tickets.c.intent).label("intent"))
    seen = lowest.where(tickets.c.intent > "").cte("seen", recursive=True)
    following = lowest.where(tickets.c.intent > seen.c.intent).correlate(seen).scalar_subquery()
    seen = seen.union_all(select(following).where(seen.c.intent.is_not(None)))
    async with database.read() as connection:
        intents = await connection.scalars(select(seen.c.intent).limit(MAX_INTENTS))
    return list(filter(None, intents))


async def latest_messages(database: Database, limit: int) -> list[Envelope]:
    """From the trails of the newest tickets, but for those with customers' whole messages."""
    latest = select(trail.c.envelope).order_by(trail.c.conversation_id.desc()).limit(limit)
    envelope = latest.subquery().c.envelope
    query = select(envelope).where(*(~envelope.contains(f'"kind":"{kind}"') for kind in _LONG))
    async with database.read() as connection:
        return [Envelope.model_validate_json(text) for text in await connection.scalars(query)]
