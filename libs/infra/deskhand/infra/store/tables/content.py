"""Documents, and the cache of their vectors, which whoever embeds one first fills."""

from sqlalchemy import BigInteger, Column, Index, LargeBinary, Table, Text

from deskhand.infra.store.tables.columns import Key, index_where_set, metadata

collections = Table(
    "collections",
    metadata,
    Column("name", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("generation", BigInteger, nullable=False, server_default="0"),
)

documents = Table(
    "documents",
    metadata,
    Column("collection", Key, primary_key=True),
    Column("id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("content", Text),  # null once deleted, so that replicas learn of it
    Column("owner", Key),  # a pseudonym once deleted, so that an erasure finds what quotes it
    Index("ix_documents_revision", "collection", "revision"),
    index_where_set("ix_documents_owner", "owner", "collection"),
)

vectors = Table(
    "vectors",
    metadata,
    Column("collection", Key, primary_key=True),
    Column("id", Key, primary_key=True),
    Column("digest", Key, nullable=False),
    Column("matrix", LargeBinary, nullable=False),
)
