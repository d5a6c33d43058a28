"""What operators set through the gateway or the console, and how shadows compare."""

from sqlalchemy import Column, Double, Index, Table, Text

from deskhand.infra.store.tables.columns import Key, UtcDateTime, metadata

switches = Table(
    "switches",
    metadata,
    Column("kind", Key, primary_key=True),
    Column("name", Key, primary_key=True),
)

rollouts = Table(
    "rollouts",
    metadata,
    Column("agent", Key, primary_key=True),
    Column("rollout", Text, nullable=False),
)

# Written by the orchestrator. A row is one side of a comparison, and holds nothing of a ticket.
observations = Table(
    "observations",
    metadata,
    Column("task_id", Key, primary_key=True),
    Column("agent", Key, primary_key=True),
    Column("kind", Key, primary_key=True),
    Column("at", UtcDateTime, nullable=False),
    Column("due_at", UtcDateTime),
    Column("gist", Key),
    Column("confidence", Double),
    Index("ix_observations_asked", "agent", "kind", "at"),
    Index("ix_observations_at", "at"),
)
