"""The registry of agents, and the list of dead letters."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, LargeBinary, String, Text

revision = "0002"
down_revision = "0001"

Key = String().with_variant(String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "agents",
        Column("replica", Key, primary_key=True),
        Column("expires_at", DateTime(timezone=True), nullable=False),
        Column("heartbeat", Text, nullable=False),
        Column("schemas", Text, nullable=False),
    )
    op.create_table(
        "dead_letters",
        Column("id", Key, primary_key=True),
        Column("buried_at", DateTime(timezone=True), nullable=False),
        Column("address", Text, nullable=False),
        Column("key", Text, nullable=False),
        Column("value", LargeBinary, nullable=False),
        Column("traceparent", Text, nullable=False),
        Column("error", Text, nullable=False),
        Column("redriving", Boolean, nullable=False, index=True),
    )
