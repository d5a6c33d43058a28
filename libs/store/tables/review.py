"""Written by the review service."""

from sqlalchemy import Boolean, Column, Integer, Table, Text

from deskhand.store.tables.columns import Key, Moment, metadata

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
