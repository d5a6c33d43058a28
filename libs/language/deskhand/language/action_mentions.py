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
_HINTS = {
    ActionKind.REFUND: re.compile(r"\bback (?:to|on|in|into) your\b|退(?!换|出)|返还"),
    ActionKind.REPLACEMENT: re.compile(r"\b(?:a new|another|new ones?)\b|换一|新的|重新[寄发]"),
    ActionKind.COUPON: re.compile(r"\bdiscount|\bgift card|\bstore credit|折扣|补偿"),
}
_DENIES = re.compile(
    r"n['’]t\b|\b(?:not|no|cannot|unable|cancell?\w*|withdraw\w*|declin\w*)\b"
    "|不[能予会了可再]|无法|没有|未|取消|撤[销回]"
)
_CLAUSE_END = re.compile(r"[,;](?!\d)|(?= (?:and|but|so|as|since|because) )")
_PART = re.compile(
    r"\b(?:half|part|partial\w*|percent|minus|less|only)\b|%|一半|部分|扣除|(?<![\d ])[块元]"
)
_BARE_FIGURE = re.compile(
    r"(?<![\d.,-])\d+(?:[.,]\d+)?"
    r"(?![\d.,]*\d| ?(?:[-–~至到]|to \d|\w* ?(?:day|week|hour)|个?[工天日周小]))"
)
_FIGURE = re.compile(
    r"(?P<before>[$€£¥]|(?<![a-z])[a-z]{3})? ?(?<![\d.,])(?P<figure>\d(?:[\d.,]{0,20}\d)?)(?!\d)"
    r" ?(?=(?P<after>[$€£¥元块]|[美欧日港]元|[a-z]+)?)"
)
_MONEY_WORDS = frozenset({"dollar", "dollars", "euro", "euros", "pounds", "yuan", "rmb", "bucks"})
_CENTS = re.compile(r"[.,]\d\d$")


def reported_done(text: str) -> set[ActionKind]:
    """Return the kinds of action that `text` reports as having been made."""
    reports = (sentence for sentence in _affirmed(text) if says_done(sentence))
    return {kind for report in reports for kind, name in _MENTIONS.items() if name.search(report)}


def suggested(text: str) -> set[ActionKind]:
    """Return the kinds of action that a reader of `text` might expect. It errs towards more."""
    kinds = {kind for one in _affirmed(text) for kind in ActionKind if _hints_at(one, kind)}
    return kinds or ({ActionKind.REFUND} if any(_sums(text)) else set())


def limits(text: str, kind: ActionKind, amount: Decimal) -> bool:
    """Return whether `text` might deny such an action, or give a part of `amount` only."""
    about = [one for one in sentences(fold(text)) if _hints_at(one, kind)]
    figures = (figure for one in about for figure in _BARE_FIGURE.findall(one))
    if any(amount not in _readings(figure) for figure in figures):
        return True
    return any(_DENIES.search(one) or _PART.search(one) for one in about)


def _affirmed(text: str) -> Iterator[str]:
    """Yield the folded sentences, without questions and the clauses that deny something."""
    for sentence in (one for one in sentences(fold(text)) if not one.endswith("?")):
        yield ",".join(part for part in _CLAUSE_END.split(sentence) if not _DENIES.search(part))


def _hints_at(sentence: str, kind: ActionKind) -> bool:
    return bool(_MENTIONS[kind].search(sentence) or _HINTS[kind].search(sentence))


def other_amount(text: str, amount: Decimal) -> str | None:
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
