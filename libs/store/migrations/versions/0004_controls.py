"""When each ticket last changed."""

from alembic import op
from sqlalchemy import Column, DateTime, String

revision = "0004"
down_revision = "0003"

Key = String().with_variant(String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("tickets", Column("updated_at", DateTime(timezone=True)))
    op.execute("UPDATE tickets SET updated_at = CURRENT_TIMESTAMP")
    with op.batch_alter_table("tickets") as tickets:
        tickets.alter_column("updated_at", nullable=False)
    op.create_index("ix_tickets_updated_at", "tickets", ["status", "updated_at"])
