"""Tells the writers which tickets are erased, so that a late message brings none of them back."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.erasures import erased_tickets

ERASED = "[erased]"
"""Stands where a value must be, and a customer's was."""


async def list_as_erased(
    database: Database, connection: AsyncConnection, ticket_ids: Iterable[str], erasure_id: str
) -> None:
    """Record that these tickets are erased, within the caller's transaction."""
    if rows := [{"id": key, "erasure_id": erasure_id} for key in sorted(ticket_ids)]:
        await connection.execute(database.upsert(erased_tickets, "erasure_id"), rows)


async def erased_among(
    database: Database, connection: AsyncConnection, ticket_ids: Iterable[str]
) -> set[str]:
    """Return those of the ids that are listed as erased.

    A ticket is listed from before its rows are deleted, until Kafka has dropped its messages.
    """
    query = select(erased_tickets.c.id).where(database.among(erased_tickets.c.id, ticket_ids))
    return set(await connection.scalars(query))
