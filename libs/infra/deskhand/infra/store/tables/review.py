"""The review queue, its search terms and claims, and findings. Written by the review service."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from deskhand.infra.store.tables.columns import Key, UtcDateTime, metadata

review_queue = Table(
    "review_queue",
    metadata,
    Column("ticket_id", Key, primary_key=True),
    Column("round", Integer, nullable=False),
    Column("summary", Text, nullable=False),
    Column("reason", Key, nullable=False),
    Column("waiting_since", UtcDateTime, nullable=False),
    Index("ix_review_queue_order", "waiting_since", "ticket_id"),
)

# For each word, reason and intent, as a hash: the waiting tickets that have it, the oldest first.
review_terms = Table(
    "review_terms",
    metadata,
    Column("term", BigInteger, primary_key=True),
    Column("waiting_since", UtcDateTime, primary_key=True),
    Column("ticket_id", Key, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

review_claims = Table(
    "review_claims",
    metadata,
    Column("ticket_id", Key, primary_key=True),
    Column("reviewer", Key, nullable=False),
    Column("expires_at", UtcDateTime, nullable=False),
)

findings = Table(
    "findings",
    metadata,
    Column("id", Key, primary_key=True),
    Column("finding", Text, nullable=False),
    Column("dismissed", Boolean, nullable=False),
    Index("ix_findings_open", "dismissed", "id"),
)
