"""Queries for a page of a large table, which read no more than that page."""

from sqlalchemy import Column, Select, select, tuple_

_AFTER_ALL = "g"


def newest_first(
    ids: Column[str], having: tuple[str, str] | None = None, *, before: str | None, after: str = ""
) -> Select[str]:
    """Return a query for hexadecimal ids, the newest first.

    `having` is a column that has an index with them, and its value.

    That value is given as a range and no equality. Otherwise Postgres walks all ids for a value
    that it takes for common, however long ago it was last seen.
    """
    before = before or _AFTER_ALL
    if having is None:
        return select(ids).where(ids > after, ids < before).order_by(ids.desc())
    column, value = ids.table.c[having[0]], having[1]
    place = tuple_(column, ids)
    return (
        select(ids)
        .where(column.is_not(None), place > (value, after), place < (value, before))
        .order_by(column.desc(), ids.desc())
    )
