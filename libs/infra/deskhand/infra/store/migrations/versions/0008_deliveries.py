"""Events for webhooks and helpdesks."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, Integer, String, Text, text

revision = "0008"
down_revision = "0007"

Key = String().with_variant(String(collation="C"), "postgresql")
Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "deliveries",
        Column("id", Key, primary_key=True),
        Column("ticket_id", Key, nullable=False),
        Column("destination", Key, nullable=False),
        Column("type", Key, nullable=False),
        Column("body", Text, nullable=False),
        Column("state", Key, nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("created_at", Moment, nullable=False, index=True),
        Column("due_at", Moment),
        Column("tried_at", Moment),
        Column("detail", Text),
        Column("posted_at", Moment),
        Column("posted_after", Key),
        Column("arrived", Boolean, nullable=False),
    )
    op.create_index("ix_deliveries_ticket_id", "deliveries", ["ticket_id", "destination", "id"])
    op.create_index("ix_deliveries_state", "deliveries", ["state", "id"])
    op.create_index("ix_deliveries_destination", "deliveries", ["destination", "id"])
    unfinished = text("due_at IS NOT NULL")
    op.create_index(
        "ix_deliveries_due_at",
        "deliveries",
        ["destination", "due_at"],
        postgresql_where=unfinished,
        sqlite_where=unfinished,
    )
    op.create_table(
        "helpdesk_links",
        Column("helpdesk", Key, primary_key=True),
        Column("reference", Key, primary_key=True),
        Column("generation", Integer, primary_key=True),
        Column("ticket_id", Key, nullable=False, index=True),
    )
