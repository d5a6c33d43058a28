"""The journal of actions in the shop. Written by the effects service."""

from sqlalchemy import Column, Integer, Table, Text

from deskhand.infra.store.tables.columns import Key, metadata

effects = Table(
    "effects",
    metadata,
    Column("key", Key, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("entry", Text, nullable=False),
    Column("ticket_id", Key, index=True),  # null once the ticket is gone, and the entry anonymous
)
