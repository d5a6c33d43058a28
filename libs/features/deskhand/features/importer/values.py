"""Reads the cells of a row as text, ids, lists, and yes or no."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from typing import Any

from deskhand.contracts.text import clean
from deskhand.features.importer.column_names import ACCESS_FIELDS
from deskhand.features.importer.columns import Columns, Layout, order_words, unit
from deskhand.features.importer.dates_and_numbers import number_readings
from deskhand.features.importer.json_rows import flatten
from deskhand.features.importer.quantities import QUANTITIES, bare_number
from deskhand.features.importer.rows import Item, Record, Row

AMOUNTS = ("total", "amount", "line_total", "price")

_PLACEHOLDERS = {"-", "--", "—", "n/a", "#n/a", "null", "nan", "nat", "\\n"}
_NULLABLE = ("intent", "articles", "similar", "url")
_LISTS = ("items", "intents", "articles", "similar", "comments")
_NONE = {"none", "(none)", "无"}
_YES = {"true", "yes", "y", "1", "是"}
_NO = {"false", "no", "n", "0", "否"}
_PROTECTED_NUMBER = re.compile(r"""="(.*)"|['`](\d+)|(\d+)\.0+""")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+[Ee]\+\d+")
_EXACT_BELOW = 10**15


def read_record(row: Row, layout: Layout, others: Sequence[tuple[str, int]]) -> Record:
    record, cells = Record(row.place, {}, row.fault, file=row.file), row.cells
    record.other_cells = [(name, cells[at] if at < len(cells) else "") for name, at in others]
    for field, positions in layout.items():
        if field in ACCESS_FIELDS:
            continue
        name, read = row.columns[positions[0]], _READERS.get(field, _text)
        try:
            values = [
                read(cells[at])
                for at in positions
                if at < len(cells) and not _is_empty(cells[at], field, name)
            ]
        except ValueError as error:
            record.refuse(f"{field}: {error}")
            continue
        if not values:
            continue
        if field == "items":
            record.is_whole_order = isinstance(cells[positions[0]], list) or len(values[0]) > 1
        if field in _LISTS:
            values = [list(chain(*values))]
        if values.count(values[0]) < len(values):
            record.refuse(f"{field}: two columns called {name!r} differ")
        record.fields[field] = values[0]
        if field in AMOUNTS and (in_header := unit(name)):
            record.fields["unit"] = in_header
    return record


def cell_text(cell: object) -> str:
    """Return a single value as text, and nothing for an empty cell, a list or an object."""
    return "" if isinstance(cell, list | dict) or _is_empty(cell, "", "") else _text(cell).strip()


def _is_empty(cell: object, field: str, column: str) -> bool:
    """Return whether a cell has no value.

    A null in JSON is a value only under our own names, where it means "none of them".
    """
    if isinstance(cell, str | float):
        text = str(cell).strip()
        is_prose = field in ("title", "subject", "body")
        return not text or (not is_prose and text[:5].casefold() in _PLACEHOLDERS)
    return cell is None and not (field in _NULLABLE and column.casefold().endswith(field))


def _text(cell: object) -> str:
    if isinstance(cell, list | dict):
        raise ValueError("expected text, not a list or an object")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date | time) else str(clean(cell))


def _identifier(cell: object) -> str:
    """Read an id, undoing what spreadsheets (7.0) and exports (="007") do to numbers."""
    written = _text(cell)
    if _ROUNDED_NUMBER.fullmatch(written) or (isinstance(cell, float) and cell >= _EXACT_BELOW):
        raise ValueError(
            f"a spreadsheet has rounded {written}. Export the file again with this column as text"
        )
    match = _PROTECTED_NUMBER.fullmatch(written)
    return match[match.lastindex or 0] if match else written


def _members(cell: object, separators: str) -> list[object]:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if isinstance(cell, str):
        return [part for part in re.split(separators, cell) if part.strip()]
    return cell if isinstance(cell, list) else [cell]


def _labels(cell: object) -> list[str]:
    if cell is None or (isinstance(cell, str) and cell.strip().casefold() in _NONE):
        return []
    return list(map(_identifier, _members(cell, "[;；|\n,，、]")))


def _intent(cell: object) -> str | None:
    """Read an intent.

    Empty for the word "none", and None for a null, which only a case takes to mean the same.
    """
    if cell is None:
        return None
    return "" if (label := _identifier(cell)).casefold() in _NONE else label


def _link(cell: object) -> str:
    """Read a link. Empty for a null or the word "none", which take the article's link away."""
    return "" if cell is None or (link := _text(cell)).casefold() in _NONE else link


def _items(cell: object) -> list[Item]:
    """Read a list of items.

    Commas separate nothing here, because the names of products have them.
    """
    return [
        _line_item(dict(flatten(item))) if isinstance(item, dict) else Item(_text(item))
        for item in _members(cell, r"(?<!&amp)(?<!&nbsp)(?<!&quot)(?<!&#39)[;；\n]")
    ]


def _line_item(item: dict[str, object]) -> Item:
    """Read an object in a JSON list of items."""
    names, quantities = _line_item_keys(tuple(item))
    name = next(filter(None, map(item.get, names)), None)
    if name is None:
        raise ValueError("an item has no name or title")
    cell = next((item[key] for key in quantities if item[key] not in (None, "")), 1)
    number = bare_number(cell)
    readings = {number} if isinstance(number, Decimal) else set(number_readings(number).values())
    if len(readings) != 1:
        raise ValueError(f"the quantity {str(cell)[:40]!r} is not a number such as 2")
    return Item(_text(name), readings.pop())


@lru_cache(maxsize=256)
def _line_item_keys(keys: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return the keys that may hold an item's name, and its quantity, the likeliest first."""
    layout = Columns("orders", {}).layout(keys)
    named = {field: [keys[at] for at in positions] for field, positions in layout.items()}
    words = {key: order_words(key) for key in keys}
    names = sorted(key for key in keys if words[key] == {"name"})
    counts = [
        key
        for key in keys
        if key.casefold() in ("count", "num")
        or ("quantity" in words[key] and words[key].isdisjoint(("refunded", "stock")))
    ]
    return [*names, *named.get("items", ())], sorted(counts, key=lambda key: len(words[key]))


def _yes_or_no(cell: object) -> bool:
    if (word := _text(cell).casefold()) not in _YES | _NO:
        raise ValueError(f"{word[:40]!r} is neither yes nor no")
    return word in _YES


_READERS: dict[str, Callable[[object], Any]] = {
    **dict.fromkeys(("id", "customer_id"), _identifier),
    **dict.fromkeys(("intents", "articles", "similar"), _labels),
    **dict.fromkeys(("held", "out_of_scope"), _yes_or_no),
    **dict.fromkeys((*AMOUNTS, "expect"), lambda cell: cell),
    **dict.fromkeys(QUANTITIES, bare_number),
    "url": _link,
    "intent": _intent,
    "items": _items,
    "comments": lambda cell: cell if isinstance(cell, list) else [cell],
}
