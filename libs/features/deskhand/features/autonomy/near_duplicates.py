"""Recognises near-duplicate questions by a signature that holds none of their text.

The signature is a one-bit MinHash of the question's terms. Two signatures agree in about
(1 + J) / 2 of their bits, where J is the Jaccard similarity of the terms.
"""

import hashlib
import re
import unicodedata
from array import array
from collections import defaultdict
from itertools import count

from deskhand.language.terms import HAN, tokens

BITS = 256
ALIKE = 0.45
"""The similarity from which questions that got the same article are one. To join two distinct
questions only delays a proof, while to part two copies overstates it."""
NAME_AND_A_WORD = 3
FORM_FIELDS = 3
READ_CHARACTERS = 2_000
REMEMBERED = 1_000
"""Distinct questions for each article."""

_MOST_DIFFERING_BITS = BITS * (1 - ALIKE) / 2
_HAN = re.compile(f"[{HAN}]")
_FIELD = re.compile(r"^[^:\n]{1,100}:(?!//)", re.MULTILINE)
_RUN = re.compile(r"[!-~]+")
_IDENTIFYING = re.compile(r"[\d@]|://|www\.")
_CAPITALISED = re.compile(f"(?<![^\\W{HAN}])[A-Z][^\\W{HAN}]+")

_HAN_COURTESY = re.compile(
    "[你您]们?好|[早晚]上好|[上下]午好|在吗|亲爱?|客服|请问|请|麻烦|打扰|[谢感多]谢|辛苦|一下"
    "|[的了吗呢啊吧呀哈哦嘛〇零一二三四五六七八九十百千万]"
)
_COURTESY = frozenset(
    tokens(
        "hi hello hey dear greetings good morning afternoon evening there team support sir madam "
        "please pls kindly thanks thank thx you cheers best kind regards sincerely"
    )
)


def signature(question: str) -> str:
    """Return 64 hexadecimal digits that are alike for questions with alike wording."""
    terms = _terms(question)
    # Short questions share some padding, or one changed word would part them. In Chinese a term
    # is a character, so a word is several.
    short, padding = (24, 5) if _HAN.search("".join(terms)) else (7, 2)
    terms.update(f":{number}" for number in range(min(padding, short - len(terms))))
    hashes = (array("H", hashlib.shake_128(term.encode()).digest(2 * BITS)) for term in terms)
    bits = sum((min(column) & 1) << place for place, column in enumerate(zip(*hashes, strict=True)))
    return f"{bits:0{BITS // 4}x}"


def _terms(question: str) -> set[str]:
    """Return its terms without numbers, ids, addresses, courtesies and names.

    A capital marks a name, except in the first word, or in a longer text where every word has one.
    """
    text = _without_form(unicodedata.normalize("NFKC", question[:READ_CHARACTERS]))
    text = _RUN.sub(lambda run: " " if _IDENTIFYING.search(run[0]) else run[0], text)
    text = _HAN_COURTESY.sub(" ", text)
    terms = [term for term in tokens(text) if term not in _COURTESY]
    unnamed = set(tokens(_CAPITALISED.sub(" ", text))) - _COURTESY
    return unnamed.union(terms[:1] if unnamed or len(terms) <= NAME_AND_A_WORD else terms)


def _without_form(text: str) -> str:
    """Return the text without its fields' labels, if it is a form. Those are in every ticket."""
    unlabelled, fields = _FIELD.subn(" ", text)
    return unlabelled if fields >= FORM_FIELDS else text


class NearDuplicates:
    """Gives near-duplicates one number. The questions that were asked longest ago are forgotten."""

    def __init__(self) -> None:
        self._numbers = count()
        self._known: defaultdict[str | None, dict[int, int]] = defaultdict(dict)

    def number(self, signature: str | None, article: str | None) -> int:
        """Return the question's number. One with no signature is like no other."""
        if signature is None:
            return next(self._numbers)
        bits, known = int(signature, 16), self._known[article]
        alike = (other for other in known if (other ^ bits).bit_count() <= _MOST_DIFFERING_BITS)
        first = min(alike, key=known.__getitem__, default=bits)
        known[first] = known.pop(first) if first in known else next(self._numbers)
        if len(known) > REMEMBERED:
            del known[next(iter(known))]
        return known[first]
