"""Reads how many of each item an order has."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from deskhand.features.importer.rows import Item, Record

QUANTITIES = ("quantity", "total_quantity")

_WITH_UNIT = re.compile(r"[xX×*]? ?(\d[\d.,'’ ]*?|\.\d+) ?(?:[^\W\d]+\.?|×)?")


def bare_number(cell: object) -> Decimal | str:
    """Return a number as it is, and "3 pcs", "x3" or "3件" as "3"."""
    if isinstance(cell, int | float) and not isinstance(cell, bool) and 0 <= cell < 1e15:
        return Decimal(str(cell))
    text = unicodedata.normalize("NFKC", str(cell)[:100]).strip()
    return match[1] if (match := _WITH_UNIT.fullmatch(text)) else text


def count_items(order: Record, rows: Sequence[Mapping[str, Any]]) -> None:
    """Set the order's `items`, with a quantity above one written as "Mug × 3".

    An item of which none was ordered is left out.
    """
    counts: dict[str, Decimal] = {}
    for fields in rows:
        items = fields.get("items", ())
        factor = fields.get("quantity", 1)
        if len(items) > 1 and factor not in (1, len(items), sum(it.quantity for it in items)):
            items = [Item("; ".join(_written(*it) for it in items))]  # one name with a semicolon
        for name, quantity in items:
            stated = factor if len(items) == 1 and quantity == 1 else quantity
            counts[name] = counts.get(name, Decimal()) + stated
    if len(counts) == 1:  # the order's count can only be that item's
        name, count = counts.popitem()
        counts[name] = max(count, *(fields.get("total_quantity", 0) for fields in rows))
    order.identity["items"] = list(counts)
    if items := [_written(name, count) for name, count in counts.items() if count]:
        order.fields["items"] = items
    elif counts:
        order.refuse("quantity: it is 0 for every item")


def _written(name: str, count: Decimal) -> str:
    return f"{name} × {count.normalize():f}" if count > 1 else name
