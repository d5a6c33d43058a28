"""Running totals, so that the dashboard reads no tickets. Written by the orchestrator."""

from sqlalchemy import BigInteger, Column, Table

from deskhand.infra.store.tables.columns import Key, UtcDateTime, metadata

totals = Table(
    "totals",
    metadata,
    Column("span", Key, primary_key=True),
    Column("start", UtcDateTime, primary_key=True),
    Column("measure", Key, primary_key=True),
    Column("writer", Key, primary_key=True),
    Column("amount", BigInteger, nullable=False),
)
