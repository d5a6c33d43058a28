"""Parses dates and numbers, whose meaning can depend on where they were written.

A value is first read in every notation. Where the readings differ, as for 01/02/2027 and 1.234,
the user's option decides, or else the file's other values. Nothing is guessed.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from deskhand.features.importer.rows import Record

_DATE_ORDERS = ("dmy", "mdy", "ymd")
_NUMERIC_DATE = re.compile(
    r"(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4})(?:[日号T ,].*|\.|Z)?", re.ASCII
)
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)(?:T?\d{6}.*)?")
_SPREADSHEET_DAYS = re.compile(r"([3-6]\d{4})(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[Ee][+-]?0?\d")
_NUMBERS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})(?:\{mark}(\d+))?"
    )
    for mark, group in (".,", ",.")
}


def parse_dates(records: Sequence[Record], fields: Sequence[str], order: str | None) -> None:
    """Parse the dates in these fields.

    A time of day is dropped: the date is the one that is written.
    """
    _parse_column(
        records, fields, date_readings, order, "--date-order", "a date such as 2027-01-31"
    )


def parse_numbers(records: Sequence[Record], fields: Sequence[str], decimal: str | None) -> None:
    _parse_column(
        records, fields, number_readings, decimal, "--decimal", "a number such as 1234.50"
    )


def _parse_column(
    records: Sequence[Record],
    fields: Sequence[str],
    read: Callable[[str], Mapping[str, object]],
    chosen: str | None,
    option: str,
    expected: str,
) -> None:
    """Replace each text with its meaning, or remove it and refuse its record."""
    readings_of = cache(read)
    written = [
        (record, field, readings_of(value))
        for record in records
        for field in fields
        if isinstance(value := record.fields.get(field), str)
    ]
    fitting = {frozenset(readings) for _, _, readings in written if readings}
    notations = {chosen} if chosen else frozenset.intersection(*fitting or [frozenset()])
    for record, field, readings in written:
        value = record.fields.pop(field)[:40]
        meanings = {readings[name] for name in notations if name in readings}
        if not meanings and not chosen:
            meanings = set(readings.values())
        if len(meanings) == 1:
            record.fields[field] = meanings.pop()
        elif meanings:
            choices = " or ".join(f"{option} {name} ({it})" for name, it in readings.items())
            record.refuse(f"{field}: {value!r} is ambiguous. Add {choices}")
        elif readings:
            record.refuse(f"{field}: {value!r} does not fit {option} {chosen}")
        else:
            record.refuse(f"{field}: {value!r} is not {expected}")


def date_readings(written: str) -> dict[str, date]:
    """Return the date that the text means in each order of day, month and year."""
    text = unicodedata.normalize("NFKC", written[:100])
    if match := _NUMERIC_DATE.fullmatch(text) or _COMPACT_DATE.fullmatch(text):
        return _numeric_readings(match.groups(), year_first=len(match[1]) == 4 or "年" in text)
    try:
        return dict.fromkeys(_DATE_ORDERS, _plain_date(text))
    except ValueError, OverflowError:
        return {}


@lru_cache(maxsize=8_192)
def _numeric_readings(numbers: tuple[str, ...], *, year_first: bool) -> dict[str, date]:
    """Return the readings of a date in digits.

    Cached apart from the time of day, which differs in every row.
    """
    readings = {}
    for order in _DATE_ORDERS:
        with suppress(ValueError):
            readings[order] = _date(dict(zip("ymd" if year_first else order, numbers, strict=True)))
    return readings


def _date(parts: dict[str, str]) -> date:
    year = int(parts["y"]) + (2000 if len(parts["y"]) == 2 else 0)
    if year < 1900:
        raise ValueError("not a year")
    return date(year, int(parts["m"]), int(parts["d"]))


def _plain_date(text: str) -> date:
    """Parse a count of days or seconds, or a whole date that names its month."""
    if match := _SPREADSHEET_DAYS.fullmatch(text):
        return date(1899, 12, 30) + timedelta(int(match[1]))
    if match := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(match[1]), UTC).date()

    from dateutil.parser import parse

    # A part that the text leaves out is taken from the default, so two defaults reveal it.
    first, second = (
        parse(text, default=datetime(2000 + n, n, n, tzinfo=UTC), ignoretz=True).date()
        for n in (1, 3)
    )
    if first != second or not re.search("[A-Za-z]{3}", text):
        raise ValueError("not a whole date")
    return first


def number_readings(written: str) -> dict[str, Decimal]:
    """Return the number that the text means with each decimal mark."""
    text = unicodedata.normalize("NFKC", written[:100]).strip()
    if _SCIENTIFIC.fullmatch(text):
        return dict.fromkeys(_NUMBERS, Decimal(text.replace(",", ".")))
    return {
        mark: Decimal(re.sub(r"\D", "", match[1]) + (f".{match[2]}" if match[2] else ""))
        for mark, pattern in _NUMBERS.items()
        if text and (match := pattern.fullmatch(text))
    }
