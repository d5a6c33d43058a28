"""A cache of fitted models, which whichever replica fits one first fills."""

from sqlalchemy import BigInteger, Column, LargeBinary, Table

from deskhand.infra.store.tables.columns import Key, metadata

fits = Table(
    "fits",
    metadata,
    Column("name", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),  # of the past tickets that it learnt from
    Column("digest", Key, nullable=False),
    Column("arrays", LargeBinary, nullable=False),
)
