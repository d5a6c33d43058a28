"""Reads JSON and JSON Lines. Nested objects become dotted columns, such as `expect.intent`."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from deskhand.features.importer.files import open_text
from deskhand.features.importer.rows import BadFile, Options, Row

MAX_MEGABYTES = 500

_WRAPPERS = ("articles", "history", "tickets", "orders", "cases", "results", "records", "data")
_DECODER = json.JSONDecoder(strict=False)
_NOT_BLANK = re.compile(r"\S")
_OPENING = re.compile(r"\[.*|.*[{\[,]", re.DOTALL)


def json_rows(path: Path, options: Options, notes: list[str]) -> Iterator[Row]:
    """Yield the rows of JSON or JSON Lines.

    The first line tells the two apart, because exports call both of them `.json`.
    """
    with open_text(path, options.encoding, megabytes=MAX_MEGABYTES) as text:
        lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
        if not (first := next(lines, None)):
            return
        if _OPENING.fullmatch(first[1].strip()):
            yield from _whole(path, "\n" * (first[0] - 1) + first[1] + text.read(), notes)
        else:
            for number, line in chain([first], lines):
                yield from _line(f"{path}, line {number}", line, notes)


def _line(place: str, line: str, notes: list[str]) -> Iterator[Row]:
    try:
        yield from _rows(place, _DECODER.decode(line), notes)
    except (ValueError, RecursionError) as error:
        hint = "JSON Lines has one whole {...} object on each line"
        yield Row(place, fault=f"{_invalid(error)}. {hint}")


def _whole(path: Path, text: str, notes: list[str]) -> Iterator[Row]:
    """Yield the rows of one value, or of several in a row as `jq` prints them."""
    line, counted, end = 1, 0, 0
    while start := _NOT_BLANK.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = _DECODER.raw_decode(text, start.start())
            yield from _rows(f"{path}, line {line}", value, notes)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", line)
            raise BadFile(f"{path}, line {line}: {_invalid(error)}.") from None


def _invalid(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}, column {error.colno})"
    return "the JSON is nested too deeply" if isinstance(error, RecursionError) else str(error)


def _rows(place: str, value: object, notes: list[str]) -> Iterator[Row]:
    if isinstance(value, dict) and "id" not in value:
        if value.get("next_page"):
            notes.append(f"{place} is one page of an export that has more. Import those too.")
        value = next(filter(_is_objects, map(value.get, _WRAPPERS)), value)
    if isinstance(value, list):
        for number, member in enumerate(value, 1):
            yield _row(f"{place}, item {number}", member)
    else:
        yield _row(place, value)


def _is_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(member, dict) for member in value)


def _row(place: str, value: object) -> Row:
    if not isinstance(value, dict):
        return Row(place, fault="not a {...} object")
    cells = dict(flatten(value))
    return Row(place, tuple(cells), list(cells.values()))


def flatten(members: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each value that is not an object, under its dotted name."""
    for name, value in members.items():
        if isinstance(value, dict) and value:
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
