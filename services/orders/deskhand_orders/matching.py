"""Finds which of a customer's orders a text is about."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from deskhand.contracts.documents import Order
from deskhand.language.terms import fold, words

_LABEL = r"(?:\border|订单号?)\s*(?:number|no\.?|id)?\s*(?:is|[:#是为])?\s*"
_SOME_NUMBER = re.compile(_LABEL + r"(?!\d{4}-\d\d-\d\d)[a-z]{0,6}-?\d[a-z\d-]{2,}", re.ASCII)
_NOT_THIS = re.compile(r"\b(?:not (?:the|my|order|\S*\d)|other|neither|except)|不是|另[一外]|除了")
_ANY_ORDER = frozenset(
    words("order purchase item bought ordered last this week month them one ones number 订单")
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_NUMERALS = "一二三四五六七八九十"
_DAYS_AGO = {
    r"\b(?:today|yesterday)\b|今天|昨天": range(3),
    r"\b(?:last|this|a) week\b|\bdays ago\b|[上这本]个?(?:周|星期|礼拜)|前几天|几天前": range(15),
    r"\blast month\b|上个?月": range(1, 63),
}


class OrderMatch(NamedTuple):
    """The orders that a text may be about."""

    orders: Sequence[Order]
    """Those that it could be."""
    named: bool
    """The text gives its number or its item, and points to no other order."""


def match(text: str, orders: Sequence[Order], today: date) -> OrderMatch:
    """Return the orders that the text fits.

    There are none if it gives another order's number, whoever's that may be.
    """
    text = fold(text)
    text_terms = _terms(text)
    overlaps = {order.id: text_terms & _terms(" ".join(order.items)) for order in orders}
    numbered = [order for order in orders if _gives_number(text, order.id)]
    if not numbered and _SOME_NUMBER.search(text):
        return OrderMatch((), named=False)
    most = max(map(len, overlaps.values()), default=0)
    alike = numbered or [order for order in orders if len(overlaps[order.id]) == most]
    ages = next((ages for when, ages in _DAYS_AGO.items() if re.search(when, text, re.ASCII)), None)
    then = [o for o in alike if numbered or not ages or _ages(o, today).intersection(ages)]
    if len(then) != 1:
        return OrderMatch(then or alike, named=False)
    [order] = then
    only_this = all(overlap <= overlaps[order.id] for overlap in overlaps.values())
    names_it = numbered or any(_names(item, text_terms) for item in order.items)
    return OrderMatch(then, named=bool(names_it and only_this and not _NOT_THIS.search(text)))


def is_all_of(thing: str, order: Order) -> bool:
    """Return whether these words stand for the order itself, and not for "the cable of" it."""
    own = words(" ".join((*order.items, order.id, re.sub(r"\W", "", order.id))))
    return set(words(thing)) <= _ANY_ORDER.union(own)


def chosen_position(answer: str) -> int | None:
    """Return the place in a list, from 0, that a short answer picks."""
    answer = fold(answer).strip()
    for place in range(len(_ORDINALS)):
        number = f"(?:{place + 1}|{_NUMERALS[place]})"
        ordinal = f"(?:{_ORDINALS[place]}|{place + 1}(?:st|nd|rd|th))"
        forms = (
            rf"(?:it's |it is )?(?:the )?{ordinal}(?: \w+)?",
            rf"(?:number |option |no\.? ?|#)?{number}",
            rf"(?:就?是|选|退)?第?{number}[个单条号项]?(?:订单)?",
        )
        if re.fullmatch(rf"(?:{'|'.join(forms)})\W*(?:please|thanks|thank you|谢谢)?\W*", answer):
            return place
    return None


def _names(item: str, text_terms: set[str]) -> bool:
    """Return whether the terms name the item: by its last word, or by most of its words."""
    terms = [word for word in words(item) if word in _terms(item)]
    return bool(terms) and (
        terms[-1] in text_terms or 2 * len(text_terms.intersection(terms)) > len(terms)
    )


def _terms(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 1 and not word.isdigit()}


def _gives_number(text: str, order_id: str) -> bool:
    """Return whether the text has this order number.

    A short one counts only where it is called one: "30" may be days.
    """
    parts = re.findall(r"[^\W\d_]+|\d+", fold(order_id))
    number = r"[\s_./-]?".join(parts) + r"(?![a-z\d]|-\d)"
    if len("".join(parts)) < (5 if order_id.isdigit() else 3):
        return bool(parts and (re.search(f"(?:{_LABEL}|#){number}", text) or text == order_id))
    return bool(re.search(r"(?<![a-z\d])(?<![a-z\d]-)" + number, text))


def _ages(order: Order, today: date) -> set[int]:
    return {(today - day).days for day in (order.ordered_at, order.delivered_at) if day}
