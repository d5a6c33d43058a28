"""What every format is read into, and what the user can say about a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from deskhand.contracts.ids import derive_id


class BadFile(Exception):
    """The file cannot be imported. The message has a line for each problem."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `deskhand import`, which settle what a file leaves open."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that holds each field. An empty name leaves the field out."""
    ignored: Sequence[str] = ()
    """Columns that are not read at all."""
    encoding: str | None = None
    sheet: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    currency: str | None = None
    skip_bad: bool = False


class SourceFile(NamedTuple):
    """The file of an article that has one to itself."""

    path: Path
    """Absolute."""
    name: str
    """Its path in the imported folder, less the type."""
    is_alone: bool
    """It was imported without a folder."""
    states_id: bool
    mark: str | None
    """What reserves it for staff, even in a part that is not imported, such as a footer."""


class Row(NamedTuple):
    """A row of a table, a JSON object or a page, as the file has it."""

    place: str
    columns: tuple[str, ...] = ()
    cells: Sequence[object] = ()
    fault: str | None = None
    """Why it cannot be imported."""
    file: SourceFile | None = None


@dataclass(slots=True)
class Record:
    """A row on its way to being a document. Empty cells have no entry in `fields`."""

    place: str
    fields: dict[str, Any]
    fault: str | None = None
    identity: dict[str, Any] = field(default_factory=dict)
    """Values that stand in for those of `fields` where an id is derived."""
    other_cells: Sequence[tuple[str, object]] = ()
    """The name and value of each cell of an article that is none of its fields."""
    withheld: bool = False
    """The file does not let customers read this article, or leaves that in doubt."""
    is_draft: bool = False
    file: SourceFile | None = None
    is_whole_order: bool = False
    """It has a list of items, so it is no line of an order."""

    def refuse(self, cause: str) -> None:
        """Mark the record as bad. The first cause is kept: later ones tend to follow from it."""
        self.fault = self.fault or cause


class Item(NamedTuple):
    """A product in a row of an order."""

    name: str
    quantity: Decimal = Decimal(1)


def without_repeats(
    records: Sequence[Record], notes: list[str], keep: Callable[[Record], bool] = lambda _: False
) -> list[Record]:
    """Leave out each record that has the fields of an earlier one, unless it is one to `keep`."""
    distinct: dict[object, Record] = {}
    for record in records:
        kept = record.fault or keep(record)
        key = id(record) if kept else derive_id(record.is_draft, sorted(record.fields.items()))
        distinct.setdefault(key, record)
    if repeats := len(records) - len(distinct):
        notes.append(f"Counted once, as they repeat an earlier row: {repeats:,}.")
    return list(distinct.values())


def listed(names: Sequence[str], limit: int = 60) -> str:
    """Join the first `limit` names with commas, and say how many more there are."""
    shown = ", ".join(name[:80] for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
