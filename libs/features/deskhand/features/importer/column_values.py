"""Tells from their values what the unused columns of orders hold: currencies, dates or counts."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from deskhand.features.importer.dates_and_numbers import date_readings
from deskhand.features.importer.money import currency_mark, is_currency
from deskhand.features.importer.rows import Record, Row, listed
from deskhand.features.importer.values import cell_text

SAMPLE_SIZE = 20
"""A column is judged by most of its first values, so one bad cell does not hide what it is."""

_COUNT = re.compile(r"[x×]? ?(\d{1,3})(?:[.,]0+)? ?(?:[x×件个双台套]|pcs?|pairs?|units?)?", re.I)


class ColumnValues:
    """Samples the unused columns, and keeps the cells of those that may hold currencies."""

    def __init__(self) -> None:
        self._samples = defaultdict[str, list[str]](list)
        self._no_currency: set[str] = set()
        self._numbers = defaultdict[str, list[int]](list)
        self._no_count: set[str] = set()
        self._cells: list[tuple[Record, dict[str, str]]] = []

    def add(self, row: Row, record: Record, positions: Sequence[int]) -> None:
        if not record.is_whole_order or len(record.fields["items"]) == 1:
            self._add_numbers(row, positions)
        cells = {
            row.columns[at]: text
            for at in positions
            if at < len(row.cells)
            and row.columns[at] not in self._no_currency
            and (text := cell_text(row.cells[at])[:100])
        }
        for name, text in cells.items():
            if len(sample := self._samples[name]) < SAMPLE_SIZE:
                sample.append(text)
                if len(sample) == SAMPLE_SIZE and not _mostly(is_currency, sample):
                    self._no_currency.add(name)
        if cells:
            self._cells.append((record, cells))

    def _add_numbers(self, row: Row, positions: Sequence[int]) -> None:
        """Keep the small whole numbers. A column that opens with other values is given up."""
        for at in positions:
            name = row.columns[at]
            if name in self._no_count or at >= len(row.cells):
                continue
            text = cell_text(row.cells[at])[:100]
            if match := _COUNT.fullmatch(text):
                self._numbers[name].append(int(match[1]))
            elif len(sample := self._samples.get(name, [])) == SAMPLE_SIZE and not _mostly(
                _is_count, sample
            ):
                self._no_count.add(name)

    def count_columns(self) -> list[str]:
        """Return the columns of small whole numbers, unless all are 1 or they number the rows."""
        return [
            name
            for name, numbers in self._numbers.items()
            if _mostly(_is_count, self._samples[name])
            and max(numbers) > 1
            and min(numbers) < 100
            and not (len(numbers) > 2 and numbers == list(range(1, len(numbers) + 1)))
        ]

    def date_columns(self) -> list[str]:
        return [name for name, sample in self._samples.items() if _mostly(_is_date, sample)]

    def fill_currencies(self) -> list[str]:
        """Give each record the currency that its cells name, and return the columns read."""
        names = [name for name, sample in self._samples.items() if _mostly(is_currency, sample)]
        for record, cells in self._cells:
            if written := [cells[name] for name in names if name in cells]:
                record.fields["currency"] = written[0]
                written += filter(is_currency, [record.fields.get("unit", "")])
                if len(set(map(currency_mark, written))) > 1:
                    record.refuse(
                        f"currency: the row has {' and '.join(written)}. "
                        f"Add --map currency=COLUMN, or --ignore for each wrong one of: "
                        f"{listed(names)}"
                    )
        return names


def _mostly(test: Callable[[str], bool], sample: list[str]) -> bool:
    return 2 * sum(map(test, sample)) >= len(sample)


def _is_count(text: str) -> bool:
    return bool(_COUNT.fullmatch(text))


def _is_date(text: str) -> bool:
    """Return whether the text is a date, and not a postcode or an id that could count days."""
    is_number = text.replace(".", "", 1).isdigit() and len(text) != len("20270131")
    return not is_number and bool(date_readings(text))
