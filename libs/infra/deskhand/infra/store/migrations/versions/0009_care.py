"""Erasures, and the means to find a ticket's receipts and actions."""

import json

from alembic import op
from sqlalchemy import Column, DateTime, Integer, String, Text, text

revision = "0009"
down_revision = "0008"

Key = String().with_variant(String(collation="C"), "postgresql")
Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "erasures",
        Column("id", Key, primary_key=True),
        Column("pseudonym", Key, nullable=False),
        Column("requested_by", Text, nullable=False),
        Column("requested_at", Moment, nullable=False),
        Column("finished_at", Moment),
        Column("tickets", Integer, nullable=False),
        Column("documents", Integer, nullable=False),
        Column("searched_at", Moment),
        Column("due_at", Moment),
    )
    due = text("due_at IS NOT NULL")
    op.create_index(
        "ix_erasures_due_at", "erasures", ["due_at"], postgresql_where=due, sqlite_where=due
    )
    op.create_table(
        "erased_tickets",
        Column("id", Key, primary_key=True),
        Column("erasure_id", Key, nullable=False),
    )
    op.create_index("ix_erased_tickets_erasure_id", "erased_tickets", ["erasure_id", "id"])
    op.create_index("ix_receipts_conversation_id", "receipts", ["conversation_id"])

    op.add_column("effects", Column("ticket_id", Key, index=True))
    connection = op.get_bind()
    fill = text("UPDATE effects SET ticket_id = :ticket_id WHERE key = :key")
    for key, entry in connection.execute(text("SELECT key, entry FROM effects")).all():
        connection.execute(fill, {"key": key, "ticket_id": json.loads(entry)["ticket_id"]})
