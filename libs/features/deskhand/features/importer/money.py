"""Parses amounts as people write them, with or without a currency."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from babel import numbers

from deskhand.features.importer.dates_and_numbers import parse_numbers
from deskhand.features.importer.quantities import QUANTITIES
from deskhand.features.importer.rows import Options, Record
from deskhand.features.importer.values import AMOUNTS

_SIGNS = {
    sign: code
    for code, signs in {
        "CNY": "RMB CN¥ 元 人民币",
        "USD": "US$ 美元",
        "EUR": "€ 欧元",
        "GBP": "£ 英镑",
        "JPY": "JP¥ 円 日元",
        "HKD": "HK$ 港币 港元",
        "TWD": "NT$ 新台币",
        "AUD": "A$ AU$",
        "CAD": "C$ CA$",
        "NZD": "NZ$",
        "SGD": "S$",
        "BRL": "R$",
        "INR": "₹",
        "KRW": "₩",
    }.items()
    for sign in signs.split()
}
_SHARED_SIGNS = {
    "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"},
    "¥": {"CNY", "JPY"},
}
_MONEY = re.compile(r"([^\d.,(−-]*)([\d.,][\d.,'’ ]*)(\D*)")


def parse_money(records: Sequence[Record], options: Options, notes: list[str]) -> None:
    """Turn amounts and quantities into decimals, and `currency` into a code or nothing."""
    marks = [_take_marks(record) for record in records]
    parse_numbers(records, (*AMOUNTS, *QUANTITIES), options.decimal)
    in_file = set[str]().union(*marks)
    if not options.currency and len(in_file) == 1 and in_file <= _SHARED_SIGNS.keys():
        notes.append(f"Several currencies are written {in_file.pop()}. Add --currency to name it.")
        return
    for record, own in zip(records, marks, strict=True):
        codes = own - _SHARED_SIGNS.keys() or {options.currency or ""} - {""}
        for sign in own & _SHARED_SIGNS.keys():
            codes = (codes or in_file) & _SHARED_SIGNS[sign]
        if len(codes) == 1:
            record.fields["currency"] = codes.pop()
        elif own:
            record.refuse(
                f"currency: cannot tell it from {' and '.join(sorted(own))}. "
                "Write one code, such as USD, or add --currency"
            )


def _take_marks(record: Record) -> set[str]:
    """Remove the record's currency codes and signs, and return them."""
    fields, marks = record.fields, set[str | None]()
    for field in fields.keys() & AMOUNTS:
        value = fields[field]
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e15:
            fields[field] = Decimal(str(value))
            continue
        fields[field] = text = unicodedata.normalize("NFKC", str(value)[:100]).strip()
        if match := _MONEY.fullmatch(text):
            around = {currency_mark(part) for part in (match[1], match[3]) if part.strip()}
            if None not in around:
                fields[field], marks = match[2].strip(), marks | around
    if written := fields.pop("currency", None):
        if not (mark := currency_mark(written)):
            record.refuse(f"currency: {written[:40]!r} is not a code such as USD")
        marks.add(mark)
    in_header = currency_mark(fields.pop("unit", ""))
    return set(filter(None, marks or {in_header}))


def is_currency(written: str) -> bool:
    """Return whether the text is a currency's ISO 4217 code, sign or Chinese name.

    "Bob" and "Ron" are people, though BOB and RON are codes.
    """
    mark = None if written.isalpha() and written.istitle() else currency_mark(written)
    return mark is not None and (mark in _SHARED_SIGNS or numbers.is_currency(mark))


def currency_mark(written: str) -> str | None:
    """Return the text as a three-letter code, or as a sign that several currencies share."""
    text = unicodedata.normalize("NFKC", written).strip().upper()
    if text in _SIGNS or text in _SHARED_SIGNS:
        return _SIGNS.get(text, text)
    return match[1] if (match := re.fullmatch(r"([A-Z]{3}) ?[$¥€£]?", text)) else None
