"""The agents' registry, rate limits and dead letters."""

from sqlalchemy import Boolean, Column, Double, LargeBinary, Table, Text

from deskhand.infra.store.tables.columns import Key, UtcDateTime, metadata

agents = Table(
    "agents",
    metadata,
    Column("replica", Key, primary_key=True),
    Column("expires_at", UtcDateTime, nullable=False),
    Column("heartbeat", Text, nullable=False),
    Column("schemas", Text, nullable=False),
)

rate_limits = Table(
    "rate_limits",
    metadata,
    Column("key", Key, primary_key=True),
    Column("next_at", Double, nullable=False),  # seconds since the epoch
)

dead_letters = Table(
    "dead_letters",
    metadata,
    Column("id", Key, primary_key=True),
    Column("buried_at", UtcDateTime, nullable=False),
    Column("address", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Column("traceparent", Text, nullable=False),
    Column("error", Text, nullable=False),
    Column("redriving", Boolean, nullable=False, index=True),
)
