"""Tickets, their trails, unsent messages and verified outcomes. Written by the orchestrator."""

from sqlalchemy import BigInteger, Column, Index, Integer, Table, Text

from deskhand.infra.store.tables.columns import Key, UtcDateTime, index_where_set, metadata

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
    Column("due_at", UtcDateTime),
    Column("updated_at", UtcDateTime, nullable=False),
    Column("state", Text, nullable=False),
    Index("ix_tickets_status", "status", "id"),
    Index("ix_tickets_updated_at", "status", "updated_at"),
    Index("ix_tickets_stage", "stage", "id"),
    index_where_set("ix_tickets_intent", "intent", "id"),
    index_where_set("ix_tickets_handoff_reason", "handoff_reason", "id"),
    index_where_set("ix_tickets_customer_id", "customer_id", "id"),
    index_where_set("ix_tickets_due_at", "due_at"),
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
    Column("resend_at", UtcDateTime, nullable=False),
    Column("entries", Text, nullable=False),
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("outcome", Text, nullable=False),
)
