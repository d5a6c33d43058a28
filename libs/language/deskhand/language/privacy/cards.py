"""Finds payment card numbers by their checksum, whatever stands before and between the digits."""

import re
from collections.abc import Iterator, Sequence

MIN_DIGITS, MAX_DIGITS = 13, 19

_RUN = re.compile(rf"\d(?:[\W_]{{0,20}}\d){{{MIN_DIGITS - 1},}}+")
_GROUP = re.compile(r"\d+")
_ISSUER = re.compile(r"2[2-7]|[3-6]|8[12]|9[5-9]")
_HEX_ID = re.compile(
    r"\b(?:(?=\d{0,63}[a-f])[\da-f]{24,64}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\b", re.ASCII
)


def card_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each card number is. Spans may overlap. `text` must have only ASCII digits."""
    if not _RUN.search(text):
        return
    for run in _RUN.finditer(_HEX_ID.sub(lambda found: "x" * len(found[0]), text)):
        groups = list(_GROUP.finditer(text, *run.span()))
        for first, group in enumerate(groups):
            if _contains_card(group[0]):
                yield group.span()
            digits = ""
            for last in range(first, min(first + MAX_DIGITS, len(groups))):
                digits += groups[last][0]
                if len(digits) > MAX_DIGITS:
                    break
                ends = (first == 0) + (last == len(groups) - 1)
                stands_out = ends == 2 or (ends == 1 and len(digits) == 16)
                if _is_card(digits) and (
                    stands_out or _is_grouped_like_a_card(groups[first : last + 1])
                ):
                    yield group.start(), groups[last].end()


def _is_card(digits: str) -> bool:
    if len(digits) < MIN_DIGITS or not _ISSUER.match(digits):
        return False
    from stdnum import luhn  # slow to import, and seldom needed

    return bool(luhn.is_valid(digits))


def _contains_card(digits: str) -> bool:
    """Return whether the digits are a card number joined to an expiry date or a security code."""
    sizes = (size for size in (15, 16) if 3 <= len(digits) - size <= 8)
    return any(_is_card(digits[:size]) or _is_card(digits[-size:]) for size in sizes)


def _is_grouped_like_a_card(groups: Sequence[re.Match[str]]) -> bool:
    """Return whether the groups are sized as on a card. In a long list, some pass by chance."""
    sizes = {len(group[0]) for group in groups[:-1]}
    return len(sizes) < 2 or min(sizes) >= 4
