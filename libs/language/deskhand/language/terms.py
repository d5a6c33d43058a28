"""Splits text into comparable terms, with or without spaces between its words."""

import re
import threading
import unicodedata
from collections.abc import Callable
from itertools import pairwise

import Stemmer

HAN = "\u3400-\u9fff"

_RUNS = re.compile(f"([{HAN}]+)|([^\\W_{HAN}]{{1,40}})")
_FILLER = frozenset(
    """
    a about also am an and any anyone are as at be been being but by can could d dear did do does
    for from had has have he hello help her here hi his how i if in into is it its just ll m me my
    of on or our please re regards s she so some t than thank thanks that the their them then
    there these they this those to us ve very was we were what when where which who why will with
    would you your
    """.split()  # noqa: SIM905
)
_HAN_FILLER = re.compile(
    "请问|你好|您好|谢谢|麻烦|一下|怎么办|怎么|为什么|[我你您]们?|[的了吗呢啊吧呀]"
)


def tokens(text: str) -> list[str]:
    """Return every word stem, and every Chinese character, in order."""
    found: list[str] = []
    for han, word in _RUNS.findall(fold(text)):
        found.extend(han or (_STEMMING.stem(word),))
    return found


def words(text: str) -> list[str]:
    """Return the terms that carry meaning. Pairs of characters stand for Chinese words."""
    found: list[str] = []
    for han, word in _RUNS.findall(_HAN_FILLER.sub(" ", fold(text))):
        if han:
            found.extend(map("".join, pairwise(han)) if len(han) > 1 else han)
        elif word not in _FILLER:
            found.append(_STEMMING.stem(word))
    return found


def stem(word: str) -> str:
    return _STEMMING.stem(word)


def search_terms(text: str) -> list[str]:
    """Return `words`, and single Chinese characters, which match when the wording differs."""
    found = words(text)
    return found + [pair[0] for pair in found if len(pair) == 2 and _is_han(pair[0])]


def length(text: str) -> float:
    """Return the length in words, or the equivalent in Chinese characters."""
    return sum(len(han) / 1.6 or 1 for han, _ in _RUNS.findall(text))


def _is_han(character: str) -> bool:
    return HAN[0] <= character <= HAN[-1]


def fold(text: str) -> str:
    """Normalise the width and letter case of a text."""
    return unicodedata.normalize("NFKC", text).casefold()


class _Stemming(threading.local):
    """A stemmer for each thread. It has no cache, which would keep erased customers' words."""

    def __init__(self) -> None:
        self.stem: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord


_STEMMING = _Stemming()
