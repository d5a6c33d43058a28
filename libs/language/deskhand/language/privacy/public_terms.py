"""Tells which words, links and codes are public, and so no customer's own.

A term is vouched for by the built-in lists, by a public article, or by the resolutions of several
customers. An internal article vouches for nothing, and overrules those resolutions.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import pairwise

from deskhand.language.privacy.masking import personal_details, to_half_width
from deskhand.language.terms import HAN, stem

MIN_CUSTOMERS = 3
"""How many customers must have been told a term, each in other words, to make it general."""

_LETTER = rf"[^\W_{HAN}]"
_IN_LINK = r"[!#-'*-;=?-Z\\^-~]"
TERM = re.compile(
    rf"(?P<link>(?:[a-z]{{2,10}}://|www\.|\b[a-z\d-]{{1,63}}\.[a-z]{{2,10}}/)"
    rf"{_IN_LINK}*(?<![.,;:!?'*]))"
    rf"|[@#$€£¥]?{_LETTER}++(?:[!#-'*+\-./:=?@\\^_|~’]{{1,3}}{_LETTER}++)*+",
    re.IGNORECASE,
)
_CAPITALS = re.compile(r"\b[A-Z]{5,}\b", re.ASCII)
_HAN_RUN = re.compile(f"[{HAN}]{{2,}}")

type _Mention = tuple[int, int]
"""Hashes of the customer, and of the terms on either side."""


def term_key(term: str) -> str:
    """Return the normalised form of a word or link, for comparing. A link keeps its case."""
    if "/" in term and "." in term:
        return re.sub(r"^(?:https?://)?(?:www\.)?", "", term).rstrip("/")
    folded = term.casefold().replace("’", "'").removesuffix("'s")
    return stem(folded) if folded.isalpha() else folded


def term_keys(text: str) -> list[str]:
    """Return the key of each word, number and link, in order."""
    return [term_key(found[0]) for found in TERM.finditer(to_half_width(text))]


def _han_pairs(text: str) -> Iterator[str]:
    return (a + b for run in _HAN_RUN.findall(text) for a, b in pairwise(run))


def terms_of(text: str) -> frozenset[str]:
    """Return all that an article with this text vouches for."""
    contacts = (detail.value for detail in personal_details(text))
    keys = term_keys(text)
    hosts = (term.partition("/")[0] for term in keys if "/" in term and "." in term)
    return frozenset((*keys, *hosts, *_han_pairs(text), *contacts, *_CAPITALS.findall(text)))


@cache
def common_terms() -> frozenset[str]:
    """Return the keys of the built-in everyday and technical words."""
    return _word_list("common.txt") | technical_words()


@cache
def technical_words() -> frozenset[str]:
    """Return the keys of the built-in products, standards and commands."""
    return _word_list("technical.txt")


def _word_list(name: str) -> frozenset[str]:
    lines = files("deskhand.language").joinpath("words", name).read_text("utf-8").splitlines()
    return terms_of("\n".join(line for line in lines if not line.startswith("#")))


@dataclass(frozen=True)
class TermUsage:
    """The set of terms that the resolutions of several customers have.

    Copies count once, so approving the same text again and again makes nothing in it general.
    """

    _mentions: Mapping[str, tuple[_Mention, ...]] = field(default_factory=dict)
    _names: frozenset[str] = frozenset()

    def extended(
        self, resolutions: Iterable[tuple[str, str]], names: Iterable[str] = ()
    ) -> TermUsage:
        """Return the usage with these pairs of a customer and a resolution added.

        `names` never become general, however many customers share one.
        """
        mentions = dict(self._mentions)
        for customer, text in resolutions:
            keys = ["", *term_keys(text), ""]
            for before, term, after in zip(keys, keys[1:], keys[2:], strict=False):
                known = mentions.get(term, ())
                if len(known) < MIN_CUSTOMERS:
                    who, where = hash(customer), hash((before, after))
                    if all(who != other and where != place for other, place in known):
                        mentions[term] = (*known, (who, where))
        return TermUsage(mentions, self._names.union(names))

    def __contains__(self, term: str) -> bool:
        return len(self._mentions.get(term, ())) >= MIN_CUSTOMERS and term not in self._names


@dataclass(frozen=True)
class PublicTerms:
    """Looks up a `term_key` as published, internal or general. By default it knows no article."""

    public: Set[str] = frozenset()
    internal: Set[str] = frozenset()
    usage: TermUsage = field(default_factory=TermUsage)

    def is_published(self, term: str) -> bool:
        return term in self.public or term in common_terms()

    def is_internal(self, term: str) -> bool:
        return term in self.internal and not self.is_published(term)

    def is_general(self, term: str) -> bool:
        return self.is_published(term) or (term in self.usage and term not in self.internal)
