"""Claims on tickets in the queue, and the indexes that page and search it."""

from alembic import op
from sqlalchemy import BigInteger, Column, DateTime, String

revision = "0006"
down_revision = "0005"

Key = String().with_variant(String(collation="C"), "postgresql")
Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.drop_index("ix_review_queue_waiting_since")
    op.create_index("ix_review_queue_order", "review_queue", ["waiting_since", "ticket_id"])
    op.drop_index("ix_findings_dismissed")
    op.create_index("ix_findings_open", "findings", ["dismissed", "id"])
    op.create_table(
        "review_terms",
        Column("term", BigInteger, primary_key=True),
        Column("waiting_since", Moment, primary_key=True),
        Column("ticket_id", Key, primary_key=True, index=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "review_claims",
        Column("ticket_id", Key, primary_key=True),
        Column("reviewer", Key, nullable=False),
        Column("expires_at", Moment, nullable=False),
    )
