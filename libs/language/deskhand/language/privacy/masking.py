"""Finds e-mail addresses and phone, card and ID numbers, and hides them.

A number is personal because of its checksum or shape, or because of the words just before it.
Those words also keep an order number from being taken for a phone number, but they never excuse a
valid checksum. Overlapping matches are merged, so a short one cannot expose part of a long one.
Every pattern is bounded, or starts only where a word does, so the time is linear.

The libraries are imported on first use: most texts have no number that needs them.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from pydantic import JsonValue

from deskhand.language.privacy.cards import card_spans


class DetailKind(StrEnum):
    """The kinds of detail that are masked. Each value names its placeholder."""

    EMAIL = "EMAIL"
    PHONE = "PHONE"
    CARD = "CARD"
    """Also a bank account."""
    ID = "ID"


class Detail(NamedTuple):
    """A personal detail and its position in a text."""

    kind: DetailKind
    start: int
    end: int
    text: str
    """As it was written."""

    @property
    def value(self) -> str:
        """Return the detail in one form for every spacing, width and letter case."""
        folded = to_half_width(self.text).casefold()
        return folded if self.kind is DetailKind.EMAIL else re.sub(r"\W", "", folded)


# One character for one, so that positions carry over to the original.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HALF_WIDTH |= dict.fromkeys(map(ord, "\u3000\u00a0\u2009\u202f"), ord(" "))
_HALF_WIDTH |= dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), ord("-"))
_OTHER_DIGIT = re.compile(r"[^\D0-9]")

_FLAGS = re.ASCII | re.IGNORECASE
_DIGIT_OR_AT_SIGN = re.compile(r"[@＠\d]")
_PLACEHOLDER = re.compile(rf"\[({'|'.join(DetailKind)})_\d{{1,6}}\]")
_AFTER_LABEL = (
    r"(?:[\s:#=.\"'’*|-]|\([a-z ]{1,20}\)|\((?=\d{7})"
    r"|\b(?:number|no|id|is|s|was|me|us|at|on|now|has|changed|to)\b"
    r"|号码?|编号|是|为|我|请拨打|[改换][成为]){0,12}"
)
_REFERENCE = re.compile(
    r"(?:\b(?:order|invoice|tracking|ticket|serial|sn|error|version|build|ref|reference|sku"
    r"|(?:error|product|item|tracking) code)"
    r"|订单|单号|运单|工单|序列号|错误码|代码|版本)(?:[ :#=]|number|no\.?|id|is|编?号|是|为){0,8}\Z"
    r"|[$€£¥￥]\Z",
    _FLAGS,
)
_REFERENCE_REACH = 40
_DATE = re.compile(r"(?:19|20)\d\d([-.])\d\d?\1\d\d?\b|\d\d?([-.])\d\d?\2(?:19|20)\d\d\b")
_EXTENSION = r"(?=(?:x|ext\.?)\d{1,5}\b)"
_LETTERS = "a-z0-9À-ɏ"


def to_half_width(text: str) -> str:
    """Return the text with ASCII for full-width forms and for digits. Positions stay the same."""
    if text.isascii():
        return text
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text.translate(_HALF_WIDTH))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_iban(text: str) -> bool:
    """Return whether it is an IBAN. One in upper-case groups counts even if it is mistyped."""
    from stdnum import iban

    is_grouped = " " in text and text.isupper() and len(_digits(text)) >= 12
    return is_grouped or bool(iban.is_valid(text, check_country=False))


def _is_resident_id(text: str) -> bool:
    from stdnum.iso7064 import mod_11_2

    return bool(mod_11_2.is_valid(re.sub(r"\W", "", text).upper()))


def _is_phone(text: str) -> bool:
    """Return whether a numbering plan has it: its country code's, or else a likely country's."""
    import phonenumbers

    for region in ("GB", "CN", "AU") if _digits(text).startswith("0") else ("US",):
        with suppress(phonenumbers.NumberParseException):
            if phonenumbers.is_valid_number(phonenumbers.parse(text, region)):
                return not _DATE.match(text)
    return False


def _has_digits(fewest: int, most: int) -> Callable[[str], bool]:
    return lambda text: fewest <= len(_digits(text)) <= most and not _DATE.match(text)


class _Rule(NamedTuple):
    kind: DetailKind
    pattern: re.Pattern[str]
    """Its first group is the detail."""
    is_valid: Callable[[str], bool] = bool
    could_be_reference: bool = False


def _by_shape(kind: DetailKind, shape: str, is_valid: Callable[[str], bool] = bool) -> _Rule:
    """Return a rule for a number that stands alone, not in a longer code, version or amount."""
    pattern = rf"(?<!\w)(?<!\w-)(?<!\d\.)({shape})(?:{_EXTENSION}|(?!\w|[.-]\d))"
    return _Rule(kind, re.compile(pattern, _FLAGS), is_valid, could_be_reference=True)


def _in_any_context(kind: DetailKind, shape: str, is_valid: Callable[[str], bool] = bool) -> _Rule:
    """Return a rule for a number that is personal whatever words stand before it."""
    return _Rule(kind, re.compile(rf"(?<!\d)({shape})(?!\d)", _FLAGS), is_valid)


def _by_label(kind: DetailKind, labels: str, shape: str, is_valid: Callable[[str], bool]) -> _Rule:
    """Return a rule for a number that the words before it give away."""
    return _Rule(kind, re.compile(rf"(?:{labels}){_AFTER_LABEL}({shape})(?!\w)", _FLAGS), is_valid)


_RESIDENT_ID = r"[1-8]\d{5}[ -]?(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])[0-3]\d[ -]?\d{3}[\dx]"

# Matches that overlap take the kind of the longest, and among equals that of the earliest rule.
_RULES = (
    _Rule(
        DetailKind.EMAIL,
        re.compile(
            rf"(?<![{_LETTERS}_.%+-])([{_LETTERS}_.%+-]++(?:'[{_LETTERS}_.%+-]{{1,64}})?"
            rf"@(?!\dx\.)(?:[{_LETTERS}-]{{1,63}}\.){{1,8}}[a-z]{{2,24}})",
            _FLAGS,
        ),
    ),
    _in_any_context(
        DetailKind.CARD,
        r"\b[a-z]{2}\d\d(?:[ -]?[a-z\d]{4}){2}(?:[ -]?(?=[a-z]{0,3}\d)[a-z\d]{4}){0,5}"
        r"(?:[ -]?\d[a-z\d]{0,2})?\b",
        _is_iban,
    ),
    _in_any_context(DetailKind.ID, _RESIDENT_ID, _is_resident_id),
    _by_shape(DetailKind.ID, _RESIDENT_ID),
    _by_shape(DetailKind.ID, r"\d{3}-\d\d-\d{4}"),
    # Grouped like a card, it needs no checksum.
    _in_any_context(
        DetailKind.CARD,
        r"(?<![\da-f]-)(?:2[2-7]|[3-6]\d)\d\d"
        r"(?:(?:[ .-]{1,2}\d{4}){3}(?:[ -]\d{3})?|[ -]\d{6}[ -]\d{4,5})",
    ),
    _by_shape(
        DetailKind.PHONE, r"(?:(?:\(\+?86\)|\+?86|0086)[ -]?|\+)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}"
    ),
    _by_shape(DetailKind.PHONE, r"(?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"),
    _by_shape(DetailKind.PHONE, r"\+[1-9](?:[ .()-]{0,2}\d){7,14}", _has_digits(8, 15)),
    _by_shape(DetailKind.PHONE, r"00[1-9]\d{0,2} (?:[ ()-]{0,2}\d){8,12}"),
    _by_shape(
        DetailKind.PHONE,
        r"(?:\(0\d{1,4}\) ?|0\d{1,4}[ -])(?:\d{3,4}[ -]\d{3,4}|\d{6,8})|0\d(?:[ .]\d\d){4}|07\d{9}",
        _has_digits(10, 12),
    ),
    _by_shape(DetailKind.PHONE, r"(?:\+|\((?=\d{2,5}\)))?\d(?:[ ()/-]{0,2}\d){9,14}", _is_phone),
    _by_label(
        DetailKind.ID,
        r"\b(?:passport|ssn|social security|national (?:id|insurance)|id (?:card|number)"
        r"|identity card|driv(?:er'?s|ing) licen[cs]e|tax id)|身份证|护照|证件|驾照|驾驶证|社保",
        r"(?:[a-z]{1,3}|(?-i:[A-Z]{2} ))?\d(?:[ -]?\d){4,17}(?: ?[a-dx])?",
        _has_digits(5, 18),
    ),
    _by_label(
        DetailKind.CARD,
        r"\b(?:card|bank account|account number)|卡号|银行卡|信用卡|银行账[号户]",
        r"\d(?:[ -]?\d){7,18}",
        _has_digits(8, 19),
    ),
    _by_label(
        DetailKind.PHONE,
        r"\b(?:(?:tele)?phone|tel|mobile|cell|call|text|reach|fax|whatsapp|wechat|my number"
        r"|contact|vx|wx)|电话|手机|座机|热线|致电|拨打|联系方式|联系我|我的号码|微信",
        r"\(?\d(?:[ ()-]{0,2}\d){6,14}",
        _has_digits(7, 15),
    ),
)


def personal_details(text: str) -> list[Detail]:
    """Return the text's personal details in reading order. No two overlap."""
    if not _DIGIT_OR_AT_SIGN.search(text):
        return []
    plain = to_half_width(text)
    matches = [_Match(*span, rule.kind) for rule in _RULES for span in _spans(rule, plain)]
    matches += [_Match(*span, DetailKind.CARD) for span in card_spans(plain)]
    return [
        Detail(kind, start, end, text[start:end]) for start, end, kind in _merge_overlaps(matches)
    ]


class _Match(NamedTuple):
    start: int
    end: int
    kind: DetailKind


def _merge_overlaps(matches: list[_Match]) -> list[_Match]:
    merged: list[_Match] = []
    longest = 0
    for match in sorted(matches, key=lambda match: match.start):
        size = match.end - match.start
        if merged and match.start < (last := merged[-1]).end:
            kind = match.kind if size > longest else last.kind
            merged[-1], longest = (
                _Match(last.start, max(last.end, match.end), kind),
                max(size, longest),
            )
        else:
            merged.append(match)
            longest = size
    return merged


def mask(text: str) -> str:
    """Return the text with `[EMAIL]`, `[PHONE]`, `[CARD]` or `[ID]` in place of each detail."""
    return _replace(text, lambda detail: f"[{detail.kind}]")


class Masks:
    """Numbered placeholders such as `[PHONE_1]`, which can be turned back."""

    def __init__(self) -> None:
        self._placeholders: dict[str, str] = {}
        self._originals: dict[str, str] = {}

    def hide(self, text: str) -> str:
        """Replace each detail with a placeholder, which is the same in every text.

        What only looks like a placeholder gets one too, so that it cannot come back as somebody's
        detail.
        """
        text = _PLACEHOLDER.sub(lambda found: self._placeholder(found[1], found[0]), text)
        return _replace(text, lambda detail: self._placeholder(detail.kind, detail.text))

    def restore(self, text: str) -> str:
        """Put the details back. Raise ValueError for a placeholder that `hide` did not make."""
        try:
            return _PLACEHOLDER.sub(lambda found: self._originals[found[0]], text)
        except KeyError:
            raise ValueError("it has a placeholder that is not in the data") from None

    def _placeholder(self, kind: str, original: str) -> str:
        fresh = f"[{kind}_{len(self._placeholders) + 1}]"
        placeholder = self._placeholders.setdefault(original, fresh)
        self._originals[placeholder] = original
        return placeholder


def map_texts(value: JsonValue, change: Callable[[str], str]) -> JsonValue:
    """Change each string in a structure. Mask before encoding: escapes blur a detail's edges."""
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _spans(rule: _Rule, text: str) -> Iterator[tuple[int, int]]:
    for found in rule.pattern.finditer(text):
        start = found.start(1)
        reach = max(0, start - _REFERENCE_REACH)
        is_reference = rule.could_be_reference and _REFERENCE.search(text, reach, start)
        if not is_reference and rule.is_valid(found[1]):
            yield found.span(1)


def _replace(text: str, placeholder_for: Callable[[Detail], str]) -> str:
    parts, position = [], 0
    for detail in personal_details(text):
        parts += [text[position : detail.start], placeholder_for(detail)]
        position = detail.end
    return "".join([*parts, text[position:]])
