"""Every table, under the service that writes it. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    text,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC, also on SQLite, which keeps no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: Any, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


# Compared bytewise, so that both databases order keys alike.
Key = String().with_variant(String(collation="C"), "postgresql")

metadata = MetaData()


def _index_where_set(name: str, column: str, *others: str) -> Index:
    is_set = text(f"{column} IS NOT NULL")
    return Index(name, column, *others, postgresql_where=is_set, sqlite_where=is_set)


# The front desk, which runs in the gateway and in the review console. Rows are never changed by
# anyone but their writer, and the two share `receipts` so that one key decides who was first.

intake = Table(
    "intake",
    metadata,
    Column("msg_id", Key, primary_key=True),
    Column("conversation_id", Key, nullable=False, index=True),
    Column("sender", Key, nullable=False),
    Column("envelope", Text, nullable=False),
    Column("traceparent", Text, nullable=False),
    Column("resend_at", Moment, nullable=False),
)

receipts = Table(
    "receipts",
    metadata,
    Column("key", Key, primary_key=True),
    Column("fingerprint", Key, nullable=False),
    Column("msg_id", Key, nullable=False),
    Column("conversation_id", Key, nullable=False),
)

# The gateway, and the `deskhand` command on its behalf

api_keys = Table(
    "api_keys",
    metadata,
    Column("name", Key, primary_key=True),
    Column("digest", Key, nullable=False),
)

dead_letters = Table(
    "dead_letters",
    metadata,
    Column("id", Key, primary_key=True),
    Column("buried_at", Moment, nullable=False),
    Column("address", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Column("traceparent", Text, nullable=False),
    Column("error", Text, nullable=False),
    Column("redriving", Boolean, nullable=False, index=True),
)

collections = Table(
    "collections",
    metadata,
    Column("name", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("generation", BigInteger, nullable=False, server_default="0"),
)

documents = Table(
    "documents",
    metadata,
    Column("collection", Key, primary_key=True),
    Column("id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("content", Text),  # null once deleted, so that replicas learn of it
    Column("owner", Key),
    Index("ix_documents_revision", "collection", "revision"),
    _index_where_set("ix_documents_owner", "owner", "collection"),
)

# The orchestrator

tickets = Table(
    "tickets",
    metadata,
    Column("id", Key, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("status", Key, nullable=False),
    Column("stage", Key, nullable=False),
    Column("intent", Key),
    Column("handoff_reason", Key),
    Column("customer_id", Key),
    Column("due_at", Moment),
    Column("state", Text, nullable=False),
    Index("ix_tickets_status", "status", "id"),
    Index("ix_tickets_stage", "stage", "id"),
    _index_where_set("ix_tickets_intent", "intent", "id"),
    _index_where_set("ix_tickets_handoff_reason", "handoff_reason", "id"),
    _index_where_set("ix_tickets_customer_id", "customer_id", "id"),
    _index_where_set("ix_tickets_due_at", "due_at"),
)

trail = Table(
    "trail",
    metadata,
    Column("conversation_id", Key, primary_key=True),
    Column("msg_id", Key, primary_key=True),
    Column("envelope", Text, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Key, primary_key=True),
    Column("resend_at", Moment, nullable=False),
    Column("entries", Text, nullable=False),
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("outcome", Text, nullable=False),
)

# The effects service

effects = Table(
    "effects",
    metadata,
    Column("key", Key, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("entry", Text, nullable=False),
)

# The review service

review_queue = Table(
    "review_queue",
    metadata,
    Column("ticket_id", Key, primary_key=True),
    Column("round", Integer, nullable=False),
    Column("summary", Text, nullable=False),
    Column("reason", Key, nullable=False),
    Column("waiting_since", Moment, nullable=False, index=True),
)

findings = Table(
    "findings",
    metadata,
    Column("id", Key, primary_key=True),
    Column("finding", Text, nullable=False),
    Column("dismissed", Boolean, nullable=False, index=True),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("key_digest", Key, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

# Each agent's replica, its own row

agents = Table(
    "agents",
    metadata,
    Column("replica", Key, primary_key=True),
    Column("expires_at", Moment, nullable=False),
    Column("heartbeat", Text, nullable=False),
    Column("schemas", Text, nullable=False),
)

# Every replica that calls a language model

rate_limits = Table(
    "rate_limits",
    metadata,
    Column("key", Key, primary_key=True),
    Column("next_at", Double, nullable=False),  # seconds since the epoch
)

# A cache, filled by whoever embeds a document first

vectors = Table(
    "vectors",
    metadata,
    Column("collection", Key, primary_key=True),
    Column("id", Key, primary_key=True),
    Column("digest", Key, nullable=False),
    Column("matrix", LargeBinary, nullable=False),
)
