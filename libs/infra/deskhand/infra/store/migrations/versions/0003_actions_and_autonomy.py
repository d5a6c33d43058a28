"""Orders and actions, verified outcomes, sampled checks, and limits on model calls."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, String, Text, text

revision = "0003"
down_revision = "0002"

Key = String().with_variant(String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column(
        "collections", Column("generation", BigInteger, nullable=False, server_default="0")
    )
    op.add_column("documents", Column("owner", Key))
    owned = text("owner IS NOT NULL")
    op.create_index(
        "ix_documents_owner",
        "documents",
        ["owner", "collection"],
        postgresql_where=owned,
        sqlite_where=owned,
    )
    op.alter_column("review_queue", "turn", new_column_name="round")
    op.create_table(
        "outcomes",
        Column("id", Key, primary_key=True),
        Column("revision", BigInteger, nullable=False, index=True),
        Column("outcome", Text, nullable=False),
    )
    op.create_table(
        "effects",
        Column("key", Key, primary_key=True),
        Column("version", Integer, nullable=False),
        Column("entry", Text, nullable=False),
    )
    op.create_table(
        "findings",
        Column("id", Key, primary_key=True),
        Column("finding", Text, nullable=False),
        Column("dismissed", Boolean, nullable=False, index=True),
    )
    op.create_table(
        "rate_limits",
        Column("key", Key, primary_key=True),
        Column("next_at", Double, nullable=False),
    )
