"""What every format is read into, and what the user can say about a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class BadFile(Exception):
    """The file cannot be imported. The message has a line for each problem."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is the option of `deskhand import` that settles what a file leaves open."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that holds each field. An empty name leaves the field out."""
    encoding: str | None = None
    sheet: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    currency: str | None = None
    skip_bad: bool = False


class Row(NamedTuple):
    """A row of a table, a JSON object or a page, as the file has it."""

    place: str
    columns: tuple[str, ...] = ()
    cells: Sequence[object] = ()
    fault: str | None = None
    """Why it cannot be imported."""


@dataclass(slots=True)
class Record:
    """A row on its way to being a document. Empty cells have no entry in `fields`."""

    place: str
    fields: dict[str, Any]
    fault: str | None = None

    def refuse(self, cause: str) -> None:
        """The first cause is kept: later ones tend to follow from it."""
        self.fault = self.fault or cause


def listed(names: Sequence[str], limit: int = 60) -> str:
    shown = ", ".join(name[:80] for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
