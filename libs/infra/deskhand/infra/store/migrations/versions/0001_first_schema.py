"""The first schema."""

from alembic import op
from sqlalchemy import BigInteger, Column, DateTime, Integer, LargeBinary, String, Text, text

revision = "0001"
down_revision = None

Key = String().with_variant(String(collation="C"), "postgresql")
Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "intake",
        Column("msg_id", Key, primary_key=True),
        Column("conversation_id", Key, nullable=False, index=True),
        Column("sender", Key, nullable=False),
        Column("envelope", Text, nullable=False),
        Column("traceparent", Text, nullable=False),
        Column("resend_at", Moment, nullable=False),
    )
    op.create_table(
        "receipts",
        Column("key", Key, primary_key=True),
        Column("fingerprint", Key, nullable=False),
        Column("msg_id", Key, nullable=False),
        Column("conversation_id", Key, nullable=False),
    )
    op.create_table(
        "api_keys",
        Column("name", Key, primary_key=True),
        Column("digest", Key, nullable=False),
    )
    op.create_table(
        "collections",
        Column("name", Key, primary_key=True),
        Column("revision", BigInteger, nullable=False),
    )
    op.create_table(
        "documents",
        Column("collection", Key, primary_key=True),
        Column("id", Key, primary_key=True),
        Column("revision", BigInteger, nullable=False),
        Column("content", Text),
    )
    op.create_index("ix_documents_revision", "documents", ["collection", "revision"])
    op.create_table(
        "tickets",
        Column("id", Key, primary_key=True),
        Column("version", Integer, nullable=False),
        Column("status", Key, nullable=False),
        Column("stage", Key, nullable=False),
        Column("intent", Key),
        Column("handoff_reason", Key),
        Column("customer_id", Key),
        Column("due_at", Moment),
        Column("state", Text, nullable=False),
    )
    for name in ("status", "stage"):
        op.create_index(f"ix_tickets_{name}", "tickets", [name, "id"])
    for columns in (["intent", "id"], ["handoff_reason", "id"], ["customer_id", "id"], ["due_at"]):
        name = columns[0]
        is_set = text(f"{name} IS NOT NULL")
        op.create_index(
            f"ix_tickets_{name}", "tickets", columns, postgresql_where=is_set, sqlite_where=is_set
        )
    op.create_table(
        "trail",
        Column("conversation_id", Key, primary_key=True),
        Column("msg_id", Key, primary_key=True),
        Column("envelope", Text, nullable=False),
    )
    op.create_table(
        "outbox",
        Column("id", Key, primary_key=True),
        Column("resend_at", Moment, nullable=False),
        Column("entries", Text, nullable=False),
    )
    op.create_table(
        "review_queue",
        Column("ticket_id", Key, primary_key=True),
        Column("turn", Integer, nullable=False),
        Column("summary", Text, nullable=False),
        Column("reason", Key, nullable=False),
        Column("waiting_since", Moment, nullable=False, index=True),
    )
    op.create_table(
        "sessions",
        Column("digest", Key, primary_key=True),
        Column("key_digest", Key, nullable=False),
        Column("expires_at", Moment, nullable=False),
    )
    op.create_table(
        "vectors",
        Column("collection", Key, primary_key=True),
        Column("id", Key, primary_key=True),
        Column("digest", Key, nullable=False),
        Column("matrix", LargeBinary, nullable=False),
    )
