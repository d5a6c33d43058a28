"""Finds what a text says of refunds, replacements, coupons and sums of money."""

import re
from collections.abc import Iterator
from decimal import Decimal

from babel.numbers import list_currencies

from deskhand.contracts.enums import ActionKind
from deskhand.language.promises import says_done
from deskhand.language.sentences import sentences
from deskhand.language.terms import fold

_MENTIONS = {
    ActionKind.REFUND: re.compile(
        r"refund|reimburs|money|\bcredited|\bpaid back|退[款钱回还给到至]|到账"
    ),
    ActionKind.REPLACEMENT: re.compile(r"\breplac|\bexchang|换货|换新|更换|补发"),
    ActionKind.COUPON: re.compile("coupon|voucher|优惠券|代金券"),
}
_FIGURE = re.compile(
    r"(?P<before>[$€£¥]|(?<![a-z])[a-z]{3})? ?(?<![\d.,])(?P<figure>\d(?:[\d.,]{0,20}\d)?)(?!\d)"
    r" ?(?=(?P<after>[$€£¥元块]|[美欧日港]元|[a-z]+)?)"
)
_MONEY_WORDS = frozenset({"dollar", "dollars", "euro", "euros", "pounds", "yuan", "rmb", "bucks"})
_CENTS = re.compile(r"[.,]\d\d$")


def reported_done(text: str) -> set[ActionKind]:
    """Return the kinds of action that `text` reports as having been made."""
    reports = (fold(sentence) for sentence in sentences(text) if says_done(sentence))
    return {kind for report in reports for kind, name in _MENTIONS.items() if name.search(report)}


def other_sum(text: str, amount: Decimal) -> str | None:
    """Return the first sum of money in `text` that is not `amount`, as its figure is written."""
    return next((figure for figure in _sums(text) if amount not in _readings(figure)), None)


def _sums(text: str) -> Iterator[str]:
    """Yield the figures that have a currency, or have cents and stand near a remedy's name."""
    for sentence in sentences(text):
        folded = fold(sentence)
        about_a_remedy = any(name.search(folded) for name in _MENTIONS.values())
        for found in _FIGURE.finditer(folded):
            units = filter(None, found.group("before", "after"))
            priced = any(_is_currency(unit, sentence) for unit in units)
            if priced or (about_a_remedy and _CENTS.search(found["figure"])):
                yield found["figure"]


def _is_currency(unit: str, sentence: str) -> bool:
    """Codes such as ALL and TRY are also words, so the rarer ones count only in capitals."""
    if not (unit.isascii() and unit.isalpha()) or unit in (*_MONEY_WORDS, "usd", "eur", "cny"):
        return True
    return unit.upper() in sentence and unit.upper() in list_currencies()


def _readings(figure: str) -> set[Decimal]:
    """Return the figure's value with a decimal point, and with a decimal comma."""
    spellings = (figure.replace(",", ""), figure.replace(".", "").replace(",", "."))
    return {Decimal(spelling) for spelling in spellings if spelling.count(".") <= 1}
