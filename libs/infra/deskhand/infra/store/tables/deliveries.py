"""Events for outside systems, and what came of sending them.

The orchestrator adds deliveries, and the effects service works them off. The gateway adds links.
"""

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text, text

from deskhand.infra.store.tables.columns import Key, UtcDateTime, metadata

_UNFINISHED = text("due_at IS NOT NULL")

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Key, primary_key=True),
    Column("ticket_id", Key, nullable=False),
    Column("destination", Key, nullable=False),
    Column("type", Key, nullable=False),
    Column("body", Text, nullable=False),
    Column("state", Key, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("created_at", UtcDateTime, nullable=False, index=True),
    Column("due_at", UtcDateTime),
    Column("tried_at", UtcDateTime),
    Column("detail", Text),
    Column("posted_at", UtcDateTime),
    Column("posted_after", Key),
    Column("arrived", Boolean, nullable=False),
    Index("ix_deliveries_ticket_id", "ticket_id", "destination", "id"),
    Index("ix_deliveries_state", "state", "id"),
    Index("ix_deliveries_destination", "destination", "id"),
    Index(
        "ix_deliveries_due_at",
        "destination",
        "due_at",
        postgresql_where=_UNFINISHED,
        sqlite_where=_UNFINISHED,
    ),
)

helpdesk_links = Table(
    "helpdesk_links",
    metadata,
    Column("helpdesk", Key, primary_key=True),
    Column("reference", Key, primary_key=True),
    Column("generation", Integer, primary_key=True),
    Column("ticket_id", Key, nullable=False, index=True),
)
