"""Which of a customer's orders a text is about."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from deskhand.contracts.documents import Order
from deskhand.language.terms import words

_LABEL = r"(?:\border|订单号?|单号|#)\s*(?:number|no\.?|id)?\s*(?:is|[:#是为])?\s*"
_SOME_NUMBER = re.compile(_LABEL + r"[a-z]{0,6}-?\d[a-z\d-]{2,}", re.ASCII)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_NUMERALS = "一二三四五六七八九十"
_DAYS_AGO = {
    r"\b(?:today|yesterday)\b|今天|昨天": range(3),
    r"\b(?:last|this|a) week\b|\bdays ago\b|[上这本]个?(?:周|星期|礼拜)|前几天|几天前": range(15),
    r"\blast month\b|上个?月": range(1, 63),
}


class Match(NamedTuple):
    orders: Sequence[Order]
    """Those that it could be."""
    named: bool
    """The text gives its number or its item. Otherwise it is merely what is left."""


def match(text: str, orders: Sequence[Order], today: date) -> Match:
    """No orders if it gives a number that is none of these, whoever's it may be."""
    text = _fold(text)
    if numbered := [order for order in orders if _gives_number(text, order.id)]:
        return Match(numbered, named=True)
    if _SOME_NUMBER.search(text):
        return Match((), named=False)
    said = {word for word in words(text) if len(word) > 1 and not word.isdigit()}
    overlaps = [len(said.intersection(words(" ".join(order.items)))) for order in orders]
    most = max(overlaps, default=0)
    alike = [order for order, overlap in zip(orders, overlaps, strict=True) if overlap == most]
    for pattern, ages in _DAYS_AGO.items():
        if re.search(pattern, text, re.ASCII):
            then = [order for order in alike if _ages(order, today).intersection(ages)]
            return Match(then or alike, named=bool(most and then))
    return Match(alike, named=bool(most))


def chosen(answer: str, offered: Sequence[Order | None]) -> Order | None:
    """The order that a short answer picks by its place in the list."""
    answer = _fold(answer).strip()
    for place, order in enumerate(offered[: len(_ORDINALS)]):
        number = f"(?:{place + 1}|{_NUMERALS[place]})"
        ordinal = f"(?:{_ORDINALS[place]}|{place + 1}(?:st|nd|rd|th))"
        forms = (
            rf"(?:it's |it is )?(?:the )?{ordinal}(?: \w+)?",
            rf"(?:number |option |no\.? ?|#)?{number}",
            rf"(?:就?是|选|退)?第?{number}[个单条号项]?(?:订单)?",
        )
        if re.fullmatch(rf"(?:{'|'.join(forms)})\W*(?:please|thanks|thank you|谢谢)?\W*", answer):
            return order
    return None


def _gives_number(text: str, order_id: str) -> bool:
    """A short number counts only where it is called one: "30" may be days."""
    parts = re.findall(r"[^\W\d_]+|\d+", _fold(order_id))
    number = r"[\s_./-]?".join(parts) + r"(?![a-z\d]|-\d)"
    if len("".join(parts)) < (5 if order_id.isdigit() else 3):
        return bool(parts and (re.search(_LABEL + number, text, re.ASCII) or text == order_id))
    return bool(re.search(r"(?<![a-z\d])(?<![a-z\d]-)" + number, text))


def _ages(order: Order, today: date) -> set[int]:
    return {(today - day).days for day in (order.ordered_at, order.delivered_at) if day}


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
