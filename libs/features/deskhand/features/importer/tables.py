"""Reads CSV and spreadsheets: finds the header, and gives the rows under it."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from deskhand.features.importer.columns import Columns
from deskhand.features.importer.files import MEGABYTE, open_bytes, open_text
from deskhand.features.importer.rows import BadFile, Options, Row, listed

HEADER_WITHIN_ROWS = 50
MAX_MEGABYTES = 500
SEPARATORS = ",\t;|"


class _Header(NamedTuple):
    fields: int
    width: int
    position: int


def csv_rows(path: Path, options: Options, columns: Columns, notes: list[str]) -> Iterator[Row]:
    """Yield the rows of a CSV file.

    The separator is the one under which the header names the most fields.
    """
    csv.field_size_limit(10 * MEGABYTE)
    with open_text(path, options.encoding, megabytes=MAX_MEGABYTES) as text:
        top = list(islice(text, HEADER_WITHIN_ROWS))
        separator = max(
            "\t" if path.suffix.lower() == ".tsv" and "\t" in "".join(top) else SEPARATORS,
            key=lambda separator: _find_header(_split(path, top, separator), columns)[:2],
        )
        yield from _under_header(_split(path, chain(top, text), separator), columns, notes)


def sheet_rows(path: Path, options: Options, columns: Columns, notes: list[str]) -> Iterator[Row]:
    """Yield the rows of `options.sheet`, or of the first visible sheet that names most fields."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def rows(name: str) -> Iterator[Row]:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        for number, cells in enumerate(sheet.iter_rows() if sheet.height else (), 1):
            yield Row(f"{path}, sheet {name}, row {number}", cells=cells)

    with open_bytes(path, megabytes=MAX_MEGABYTES) as file:
        try:
            workbook = CalamineWorkbook.from_filelike(file)
            names = [
                sheet.name
                for sheet in workbook.sheets_metadata
                if sheet.name == options.sheet
                or (options.sheet is None and sheet.visible == SheetVisibleEnum.Visible)
            ]
            if not names:
                raise BadFile(f"{path}: --sheet takes one of {listed(workbook.sheet_names)}.")
            if len(names) > 1:
                names.sort(key=lambda name: -_find_header(rows(name), columns).fields)
                notes.append(f"Read sheet {names[0]}. For {listed(names[1:])}, use --sheet.")
            yield from _under_header(rows(names[0]), columns, notes)
        except CalamineError as error:
            raise BadFile(f"Cannot read {path} as a spreadsheet: {error}.") from None


def _split(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Split lines into rows.

    Rows are numbered as a spreadsheet shows them, and also by line where that differs.
    """
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    while True:
        number, line = number + 1, reader.line_num + 1
        place = f"{path}, row {number}" + (f" (line {line})" if line != number else "")
        try:
            yield Row(place, cells=next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            span = f"lines {line} to {reader.line_num}" if reader.line_num > line else "this row"
            yield Row(place, fault=f'cannot read {span} ({error}). Is a " unclosed or not doubled?')


def _find_header(rows: Iterable[Row], columns: Columns) -> _Header:
    """Return the first row that names the most fields, or else the first of the widest."""
    candidates = [
        _Header(columns.count_fields(names), sum(map(bool, names)), position)
        for position, names in enumerate(map(_names, islice(rows, HEADER_WITHIN_ROWS)))
    ]
    return max(
        candidates,
        key=lambda header: (header.fields, min(header.width, 2) if header.fields else header.width),
        default=_Header(0, 0, 0),
    )


def _under_header(rows: Iterator[Row], columns: Columns, notes: list[str]) -> Iterator[Row]:
    top = list(islice(rows, HEADER_WITHIN_ROWS))
    if not top:
        return
    position = _find_header(top, columns).position
    header = _names(top[position])
    if any(row.fault or _filled(row.cells) for row in top[:position]):
        notes.append(f"The header is at {top[position].place}. What is above it was not read.")
    for place, _, cells, fault, _ in chain(top[position + 1 :], rows):
        if _filled(cells[len(header) :]):
            fault = "it has more cells than the header. Quote any cell that holds the separator"
        if fault or (_filled(cells) and cells != top[position].cells):
            yield Row(place, header, cells, fault)


def _names(row: Row) -> tuple[str, ...]:
    return tuple(str(cell).strip() for cell in row.cells)


def _filled(cells: Sequence[object]) -> bool:
    return any(cell != "" and not str(cell).isspace() for cell in cells)
