"""Reads the cells of a row as text, ids, lists, and yes or no."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, time
from itertools import chain
from typing import Any

from deskhand.contracts.text import clean
from deskhand.importer.columns import Layout, unit
from deskhand.importer.rows import Record, Row

AMOUNTS = ("total", "amount", "line_total", "price")

_PLACEHOLDERS = {"-", "--", "—", "n/a", "#n/a", "null", "nan", "nat", "\\n"}
_NULLABLE = ("intent", "articles", "similar")
_LISTS = ("items", "intents", "articles", "similar", "comments")
_NONE = {"none", "(none)", "无"}
_YES = {"true", "yes", "y", "1", "是"}
_NO = {"false", "no", "n", "0", "否"}
_PROTECTED_NUMBER = re.compile(r"""="(.*)"|['`](\d+)|(\d+)\.0+""")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+[Ee]\+\d+")
_EXACT_BELOW = 10**15


def read_record(row: Row, layout: Layout) -> Record:
    record, cells = Record(row.place, {}, row.fault), row.cells
    for field, positions in layout.items():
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
        if field in _LISTS:
            values = [list(chain(*values))]
        if values.count(values[0]) < len(values):
            record.refuse(f"{field}: two columns called {name!r} differ")
        record.fields[field] = values[0]
        if field in AMOUNTS and (in_header := unit(name)):
            record.fields["unit"] = in_header
    return record


def _is_empty(cell: object, field: str, column: str) -> bool:
    """A null in JSON is a value only under our own names, where it means "none of them"."""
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
    """Undoes what spreadsheets do to numbers (7.0), and what exports do to stop them (="007")."""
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
    """Empty for the word "none", and None for a null, which only a case takes to mean the same."""
    if cell is None:
        return None
    return "" if (label := _identifier(cell)).casefold() in _NONE else label


def _items(cell: object) -> list[str]:
    """Commas separate nothing here, because the names of products have them."""
    return [
        _text(item.get("name") or item.get("title") or item if isinstance(item, dict) else item)
        for item in _members(cell, r"(?<!&amp)[;；\n]")
    ]


def _yes_or_no(cell: object) -> bool:
    if (word := _text(cell).casefold()) not in _YES | _NO:
        raise ValueError(f"{word[:40]!r} is neither yes nor no")
    return word in _YES


_READERS: dict[str, Callable[[object], Any]] = {
    **dict.fromkeys(("id", "customer_id"), _identifier),
    **dict.fromkeys(("intents", "articles", "similar"), _labels),
    **dict.fromkeys(("held", "out_of_scope", "draft"), _yes_or_no),
    **dict.fromkeys((*AMOUNTS, "quantity", "expect"), lambda cell: cell),
    "intent": _intent,
    "items": _items,
    "comments": lambda cell: cell if isinstance(cell, list) else [cell],
}
