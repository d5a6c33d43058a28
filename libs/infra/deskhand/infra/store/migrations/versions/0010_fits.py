"""The cache of fitted models."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, String

revision = "0010"
down_revision = "0009"

Key = String().with_variant(String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "fits",
        Column("name", Key, primary_key=True),
        Column("revision", BigInteger, nullable=False),
        Column("digest", Key, nullable=False),
        Column("arrays", LargeBinary, nullable=False),
    )
