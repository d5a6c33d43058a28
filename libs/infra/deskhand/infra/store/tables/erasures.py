"""Erasures. Written by the gateway and the `deskhand` command."""

from sqlalchemy import Column, Index, Integer, Table, Text

from deskhand.infra.store.tables.columns import Key, UtcDateTime, index_where_set, metadata
from deskhand.infra.store.tables.intake import receipts

erasures = Table(
    "erasures",
    metadata,
    Column("id", Key, primary_key=True),
    Column("pseudonym", Key, nullable=False),
    Column("requested_by", Text, nullable=False),
    Column("requested_at", UtcDateTime, nullable=False),
    Column("finished_at", UtcDateTime),
    Column("tickets", Integer, nullable=False),
    Column("documents", Integer, nullable=False),
    Column("searched_at", UtcDateTime),  # when the last whole search for quotations began
    Column("due_at", UtcDateTime),  # null once no late message can arrive
    index_where_set("ix_erasures_due_at", "due_at"),
)

erased_tickets = Table(
    "erased_tickets",
    metadata,
    Column("id", Key, primary_key=True),
    Column("erasure_id", Key, nullable=False),
    Index("ix_erased_tickets_erasure_id", "erasure_id", "id"),
)

Index("ix_receipts_conversation_id", receipts.c.conversation_id)  # only deletion looks this way
