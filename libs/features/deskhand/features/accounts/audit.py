"""The record of who changed what. Decisions on a ticket are in its trail instead."""

from contextlib import nullcontext
from datetime import UTC, datetime

from pydantic import AwareDatetime
from sqlalchemy import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.base import Contract
from deskhand.contracts.ids import new_id
from deskhand.contracts.text import clean
from deskhand.infra.store import Database
from deskhand.infra.store.pagination import newest_first
from deskhand.infra.store.tables.accounts import audit_log

SUBJECT_LENGTH = 255
DETAIL_LENGTH = 2_000


class AuditEntry(Contract):
    id: str
    at: AwareDatetime
    by: str
    """A user's name, or `key:` and a key's."""
    action: str
    """The kind of thing and what was done to it, as in `user.add`."""
    subject: str
    """The thing's name or id."""
    detail: str


class AuditLog:
    """Writes and reads the audit log."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def record(
        self,
        by: str,
        action: str,
        subject: str,
        detail: str = "",
        connection: AsyncConnection | None = None,
    ) -> None:
        """Add an entry. With `connection`, it is part of that transaction.

        Entries outlive an erasure, so they must hold no secret and nothing of a customer's.
        """
        row = {
            "id": new_id(),
            "at": datetime.now(UTC),
            "by": by,
            "action": action,
            "subject": clean(subject[:SUBJECT_LENGTH]),
            "detail": clean(detail[:DETAIL_LENGTH]),
        }
        async with nullcontext(connection) if connection else self._database.transaction() as open_:
            await open_.execute(insert(audit_log), row)

    async def page(
        self,
        *,
        before: str | None = None,
        limit: int,
        by: str | None = None,
        subject: str | None = None,
    ) -> list[AuditEntry]:
        """Return the entries from before the one with the id `before`, the newest first."""
        having = ("subject", subject) if subject else ("by", by) if by else None
        query = newest_first(audit_log.c.id, having, before=before).with_only_columns(audit_log)
        if by and subject:  # in a form that no index serves, as a subject has the fewer entries
            query = query.where(audit_log.c.by + "" == by)
        async with self._database.read() as connection:
            rows = await connection.execute(query.limit(limit))
        return [AuditEntry(**row) for row in rows.mappings()]
