"""Running totals."""

from alembic import op
from sqlalchemy import BigInteger, Column, DateTime, String

revision = "0007"
down_revision = "0006"

Key = String().with_variant(String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "totals",
        Column("span", Key, primary_key=True),
        Column("start", DateTime(timezone=True), primary_key=True),
        Column("measure", Key, primary_key=True),
        Column("writer", Key, primary_key=True),
        Column("amount", BigInteger, nullable=False),
    )
