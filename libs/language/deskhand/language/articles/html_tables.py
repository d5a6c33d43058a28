"""Rewrites HTML tables as the plain grids that Markdown can hold."""

from copy import copy
from itertools import takewhile, zip_longest
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bs4 import Tag

MAX_ELEMENTS = 30_000
TOO_MANY = f"it has more than the limit of {MAX_ELEMENTS:,} elements. Split it"


def flatten_tables(content: Tag) -> None:
    """Repeat each merged cell wherever it spans, and join the rows of a header into one.

    Raises ValueError if that makes too many elements.
    """
    room = MAX_ELEMENTS
    for table in content.select("table"):
        rows = [row for row in table.select("tr") if row.find_parent("table") is table]
        room = _repeat_merged_cells(rows, room)
        header = list(takewhile(_is_header, rows))
        while header and len(_cells(header[-1])) == 1:  # the caption of the first group of rows
            header.pop()
        if 1 < len(header) < len(rows):
            _join(header)


def _repeat_merged_cells(rows: list[Tag], room: int) -> int:
    """Return how many more elements may be added. A cell alone in its row is a caption or note."""
    above: dict[int, tuple[Tag, int]] = {}
    for row in rows:
        cells = _cells(row)
        is_header = _is_header(row)
        is_caption = len(cells) == 1 and not above and not (is_header and row is rows[0])
        own, column = iter(cells), 0
        while True:
            if column in above:
                (cell, height), width = above.pop(column), 1
            elif following := next(own, None):
                cell, height = following.extract(), _span(following, "rowspan")
                width = 1 if is_caption else _span(cell, "colspan")
                cell.attrs = {}
            else:
                break
            names_row = not column and not is_header
            for _ in range(width):
                is_repeat = cell.parent is not None
                room -= 1 + len(cell.find_all()) if is_repeat else 0
                if room < 0:
                    raise ValueError(TOO_MANY)
                row.append(copy(cell) if is_repeat else cell)
                if height > 1:
                    above[column] = cell, height - 1
                column += 1
                if names_row and width > 1:  # a row's name is no value of the next column
                    cell = copy(cell)
                    cell.clear()
                    room -= 1
    return room


def _join(header: list[Tag]) -> None:
    """Put "Cabin" over "Bags" into the last row as "Cabin Bags", and remove the other rows."""
    for column in zip_longest(*map(_cells, header)):
        names = dict.fromkeys(cell.get_text(" ", strip=True) for cell in column if cell)
        if column[-1]:
            column[-1].string = " ".join(filter(None, names))
    for row in header[:-1]:
        row.extract()


def _is_header(row: Tag) -> bool:
    in_head = row.parent is not None and row.parent.name == "thead"
    is_corner = [cell.name == "td" and not cell.contents for cell in _cells(row)[:1]] == [True]
    return in_head or {cell.name for cell in _cells(row)[is_corner:]} == {"th"}


def _cells(row: Tag) -> list[Tag]:
    return list(row.find_all(["td", "th"], recursive=False))


def _span(cell: Tag, attribute: str) -> int:
    written = str(cell.get(attribute, ""))
    return max(1, int(written[:4])) if written.isdecimal() else 1
