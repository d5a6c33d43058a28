"""Finds and redacts copies of an erased resolution, also where a reviewer has edited them."""

import re
from collections.abc import Iterable, Set
from itertools import pairwise

from deskhand.infra.store.erased_tickets import ERASED
from deskhand.language.privacy.issued_secrets import has_address, stated_secrets
from deskhand.language.privacy.masking import to_half_width
from deskhand.language.privacy.names import name_spans
from deskhand.language.privacy.placeholders import PLACEHOLDER
from deskhand.language.privacy.public_terms import TERM, PublicTerms, common_terms, term_key
from deskhand.language.reply_templates import impersonal
from deskhand.language.terms import tokens

MIN_SIMILARITY = 0.5
"""The share of either sentence's pairs of words that the other must have."""
MIN_SHARED = 0.9
"""A sentence stays if this share of its pairs is shared."""

_BREAK = re.compile(r"(\n+|(?<=[。！？])|(?<=[.!?]) +)")

type Bigram = tuple[str, str]


def bigrams(text: str) -> set[Bigram]:
    """Return the neighbouring word stems. Each Chinese character counts as a word."""
    return set(pairwise(tokens(PLACEHOLDER.sub(" ", text))))


class ErasedText:
    """The identifying parts of erased resolutions: no general advice, and no one else's text."""

    def __init__(self, resolutions: Iterable[str], shared: Set[Bigram]) -> None:
        """`shared` has the bigrams that are also in an article, or in the other customer's text."""
        self._shared = shared
        self._sentences: list[set[Bigram]] = []
        self._identifiers: set[str] = set()
        published = {word for pair in shared for word in pair}
        for resolution in resolutions:
            for sentence in _BREAK.split(PLACEHOLDER.sub(" ", impersonal(resolution)))[::2]:
                pairs = bigrams(sentence)
                if _is_identifying(sentence) and not self._is_shared(pairs):
                    self._sentences.append(pairs)
            details = _identifiers(resolution)
            self._identifiers |= {d for d in details if not published.issuperset(tokens(d))}

    def redact(self, text: str) -> str:
        """Return the text with a mark in place of each sentence that is a copy."""
        parts = _BREAK.split(text)
        parts[::2] = [ERASED if self._is_copy(part) else part for part in parts[::2]]
        return "".join(parts)

    def _is_copy(self, sentence: str) -> bool:
        if self._identifiers and not self._identifiers.isdisjoint(_terms(sentence)):
            return True
        pairs = bigrams(sentence)
        alike = any(
            len(pairs & erased) >= max(2, MIN_SIMILARITY * min(len(pairs), len(erased)))
            for erased in self._sentences
        )
        return alike and _is_identifying(sentence) and not self._is_shared(pairs)

    def _is_shared(self, pairs: set[Bigram]) -> bool:
        return len(pairs & self._shared) >= MIN_SHARED * len(pairs)


def _terms(text: str) -> set[str]:
    return {term_key(found[0]) for found in TERM.finditer(to_half_width(text))}


def _is_identifying(sentence: str) -> bool:
    """Return whether a sentence may tell something of a customer.

    Advice in everyday English words does not. Chinese has no list of such words.
    """
    rare = (term for term in _terms(sentence) - common_terms() if len(term) > 2)
    plain = to_half_width(sentence)
    is_english = all(map(str.isascii, tokens(sentence)))
    return any(rare) or not is_english or has_address(plain) or any(stated_secrets(plain))


def _identifiers(resolution: str) -> set[str]:
    """Return the codes, contacts and names, which give a copy away in any sentence."""
    plain = to_half_width(PLACEHOLDER.sub(" ", resolution))
    names = (plain[start:end] for start, end in name_spans(plain, PublicTerms()))
    named = _terms(" ".join([*names, *stated_secrets(plain)])) - common_terms()
    codes = (term for term in _terms(plain) if len(term) > 4 and re.search(r"\d.*\d|.@", term))
    return named.union(codes)
