"""The column types, indexes and metadata that the tables share."""

from datetime import UTC, datetime
from typing import Any, override

from sqlalchemy import (
    DateTime,
    Dialect,
    Index,
    MetaData,
    String,
    TypeDecorator,
    text,
)


class UtcDateTime(TypeDecorator[datetime]):
    """A time in UTC, also on SQLite, which keeps no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    @override
    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    @override
    def process_result_value(self, value: Any, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


# Compared bytewise, so that both databases order keys alike.
Key = String().with_variant(String(collation="C"), "postgresql")

metadata = MetaData()


def index_where_set(name: str, column: str, *others: str) -> Index:
    """Return a partial index, of the rows in which `column` is not null."""
    is_set = text(f"{column} IS NOT NULL")
    return Index(name, column, *others, postgresql_where=is_set, sqlite_where=is_set)
