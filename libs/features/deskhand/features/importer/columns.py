"""Decides which column holds which field."""

import re
from collections.abc import Hashable, Mapping, Sequence, Set
from functools import lru_cache
from pathlib import Path

from deskhand.features.importer.column_names import (
    ACCESS_FIELDS,
    EXPORTS,
    NAMES,
    NEEDED,
    NOT_BY_OWN_NAME,
    ORDER_WORDS,
    OTHER_NUMBERS,
    Export,
)
from deskhand.features.importer.rows import BadFile, listed
from deskhand.language.terms import fold

Layout = dict[str, list[int]]
"""The positions of each field's columns. There are several where a name is repeated."""

_UNIT = re.compile(r"\s*[(（]([^()（）]*)[)）]$")


class Columns:
    """The columns of one import. It remembers those that it has been shown."""

    def __init__(
        self, collection: str, mapping: Mapping[str, str], ignored: Sequence[str] = ()
    ) -> None:
        self._collection = collection
        self._names = NAMES[collection]
        self._mapping = mapping
        left_out = (field for field, name in mapping.items() if not name and field in ACCESS_FIELDS)
        self._ignored = set(map(_key, (*ignored, *left_out)))
        self._others: dict[tuple[str, ...], list[tuple[str, int]]] = {}
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._unused_positions: dict[tuple[str, ...], list[int]] = {}
        self._by_values: dict[str, str] = {}
        if unknown := sorted(mapping.keys() - self._names.keys()):
            raise BadFile(
                f"--map: {collection} have no field {listed(unknown)}. "
                f"Their fields are {listed(list(self._names))}."
            )

    def layout(self, header: tuple[str, ...]) -> Layout:
        if header not in self._layouts:
            self._layouts[header] = self._match(header)
        return self._layouts[header]

    def others(self, header: tuple[str, ...]) -> list[tuple[str, int]]:
        """Return the name and position of each column of an article that may limit its readers."""
        if self._collection == "articles" and header not in self._others:
            fields = {at: field for field, places in self.layout(header).items() for at in places}
            self._others[header] = [
                (name if at not in fields or not self._mapping.get(fields[at]) else fields[at], at)
                for at, name in enumerate(header)
                if fields.get(at, "audience") in ACCESS_FIELDS and _key(name) not in self._ignored
            ]
        return self._others.get(header, [])

    def unused_positions(self, header: tuple[str, ...]) -> list[int]:
        """Return the positions of the columns that no field reads and the user does not ignore."""
        if header not in self._unused_positions:
            read = {at for places in self.layout(header).values() for at in places}
            self._unused_positions[header] = [
                at
                for at, name in enumerate(header)
                if at not in read and _key(name) not in self._ignored
            ]
        return self._unused_positions[header]

    def lacks(self, field: str) -> bool:
        """Return whether no column was read as the field, and the user has not left it out."""
        return field not in self._mapping and field not in self.used().values()

    def read_as(self, field: str, names: Sequence[str]) -> None:
        """Record that these columns were found to hold the field by their values."""
        self._by_values |= dict.fromkeys(names, field)

    def count_fields(self, header: Sequence[str]) -> int:
        return len(self._match(header))

    def used(self) -> dict[str, str]:
        """The field that each column was read as."""
        return {
            header[position]: field
            for header, layout in self._layouts.items()
            for field, positions in layout.items()
            for position in positions
        } | self._by_values

    def renamed(self) -> list[str]:
        return [
            f"{field}={name}"
            for name, field in self.used().items()
            if _key(name).removeprefix("expect") not in (_key(field), "")
        ]

    def unused(self) -> set[str]:
        return set(self._found()) - self.used().keys()

    def require(self, path: Path, count_columns: Sequence[str] = ()) -> None:
        """Raise BadFile if no row had a column that is needed, or that the user named.

        So it does for a column that may hold quantities, as an order without them is misread:
        by its name, or as one of `count_columns`, whose values look like counts.
        """
        found, fields = self._found(), set(self.used().values())
        if not found:
            return
        listing = f"Its columns are: {listed(found)}."
        for field, name in self._mapping.items():
            if name and field not in fields:
                raise BadFile(f"{path} has no column {name!r} to read {field} from. {listing}")
        if "subject" in fields and not self.unused():
            fields.add("body")  # no other column could be the text
        missing = [group[0] for group in NEEDED[self._collection] if fields.isdisjoint(group)]
        if missing:
            hints = [export.without_body for export in _exports(found) if "body" in missing]
            options = " ".join(f"--map {field}=COLUMN" for field in missing)
            hint = "".join(hints) or f"Say which to read: {options}"
            raise BadFile(f"{path} has no column for {listed(missing)}. {listing}\n{hint}")
        if fields.isdisjoint(("quantity", "total_quantity")) and "quantity" not in self._mapping:
            for name in filter(may_count_items, [*self._unused_with({"quantity"}), *count_columns]):
                raise BadFile(
                    f"{path}: the column {name!r} may say how many were ordered. "
                    f'Add --map quantity="{name}" if so, or else --ignore "{name}".'
                )

    def warnings(self, date_columns: Sequence[str]) -> list[str]:
        """Name the unused columns that look as if they bore on an order's refund."""
        about_delivery = [
            name
            for word in ("delivered", "delivery")
            for name in self._unused_with({word}, without={"status", "price", "amount"})
        ]
        suspects = {
            "delivered_at": list(dict.fromkeys([*about_delivery, *date_columns])),
            "currency": self._unused_with({"currency"}),
            "id": self._unused_with({"order", "id"}),
        }
        suspects = {field: names for field, names in suspects.items() if self.lacks(field)}
        suspects["status"] = [
            name
            for word in ("shipped", "delivery", "delivered", "refunded")
            for name in self._unused_with({word, "status"}, without={"item"})
            if "status" not in self._mapping
        ]
        return [
            f"Not read as {field}: {listed(names)}. If one is that, add --map {field}=COLUMN."
            for field, names in suspects.items()
            if names
        ]

    def _unused_with(self, words: Set[str], without: Set[str] = frozenset()) -> list[str]:
        """Return the unused columns of orders that have all of `words` and none of `without`."""
        names = sorted(self.unused()) if self._collection == "orders" else ()
        return [
            name
            for name in names
            if words <= (own := order_words(name))
            and own.isdisjoint(without)
            and _key(name) not in self._ignored
        ]

    def _found(self) -> list[str]:
        return list(dict.fromkeys(name for header in self._layouts for name in header if name))

    def _match(self, header: Sequence[str]) -> Layout:
        """Find each field's columns.

        The user's mapping comes first, and a column that it names is read as nothing else.
        """
        header = ["" if _key(name) in self._ignored else name for name in header]
        positions: dict[Hashable, list[int]] = {}
        for position, name in enumerate(header):
            positions.setdefault(_key(name), []).append(position)
        layout = {
            field: positions[_key(name)]
            for field, name in self._mapping.items()
            if name and _key(name) in positions
        }
        for position, name in enumerate(header):
            if (in_brackets := unit(name)) and "expected" not in order_words(in_brackets):
                name = _UNIT.sub("", name)
                positions.setdefault(_key(name), [position])
            if self._collection == "orders" and order_words(name) != {"id"}:  # "No." counts rows
                positions.setdefault(order_words(name), [position])
        for words, places in list(positions.items()):  # "Order item name" is an item's name
            if isinstance(words, frozenset) and "order" in words and "id" not in words:
                positions.setdefault(words - {"order"}, places)
        taken = list(layout.values())
        special = {
            field: names for export in _exports(header) for field, names in export.names.items()
        }
        for field, names in self._names.items():
            own = [] if field in NOT_BY_OWN_NAME or field in special else [_key(field)]
            # "Contact number" has the words of "contact id", and is a telephone's.
            spelled = _keys if field == "customer_id" else _keys_and_words
            keys = [*own, *spelled(special.get(field, names))]
            matches = (positions[key] for key in keys if key in positions)
            match = next((match for match in matches if match not in taken), None)
            if match and field not in self._mapping:
                layout[field] = match
                taken.append(match)
        return layout


@lru_cache(maxsize=1024)
def unit(name: str) -> str | None:
    """Return what a column's name ends with in brackets, as in "Total (EUR)"."""
    return match[1] if (match := _UNIT.search(name[-40:])) else None


def may_count_items(name: str) -> bool:
    """Return whether a column's name leaves open that it says how many of an item were ordered."""
    words = order_words(name)
    if words & {"refunded", "stock", "price", "status", "date", "time"}:
        return False
    is_id = "id" in words and len(words) > 1 and words.isdisjoint(("ordered", "quantity"))
    return not is_id and "other" not in OTHER_NUMBERS.read(name)


def order_words(name: str) -> frozenset[str]:
    """Return what the words of an order's column mean. A line item is an item."""
    words = ORDER_WORDS.read(name)
    return words - {"line"} if "item" in words else words


def _exports(header: Sequence[str]) -> list[Export]:
    keys = set(map(_key, header))
    return [export for export in EXPORTS if keys.issuperset(_keys(export.signature))]


@lru_cache(maxsize=1024)
def _keys(names: str) -> list[str]:
    return [_key(name) for name in names.split(",") if name.strip()]


@lru_cache(maxsize=1024)
def _keys_and_words(names: str) -> list[Hashable]:
    """Return each name as it is spelled, and then as the meanings of its words."""
    listed_names = filter(str.strip, names.split(","))
    return [form for name in listed_names for form in (_key(name), order_words(name))]


def _key(name: str) -> str:
    """Return a key that is the same for "Customer ID", "customer_id" and "customer.id"."""
    return re.sub(r"[\W_]+", "", fold(name[:200])) or name
