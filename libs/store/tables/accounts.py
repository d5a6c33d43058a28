"""Who may do what, and who did what."""

from sqlalchemy import Column, Table

from deskhand.store.tables.columns import Key, Moment, metadata

api_keys = Table(
    "api_keys",
    metadata,
    Column("name", Key, primary_key=True),
    Column("digest", Key, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("key_digest", Key, nullable=False),
    Column("expires_at", Moment, nullable=False),
)
