"""Indexes the cited evidence by sentence and by term."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, override

from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Candidate, CustomerFact, Passage
from deskhand.contracts.ids import derive_id
from deskhand.language.articles.quotation import excerpt_of
from deskhand.language.sentences import sentences
from deskhand_compliance.clauses import LINK, Clauses, read

CANDIDATES = 30
"""The most sentences that one term brings up. It keeps a check linear in the draft's length."""

_SIGNIFICANT = re.compile(rf"{LINK}|[^\W_]+(?:[.,:/-][^\W_]+)*|[$¥€£%?？]", re.ASCII | re.I)
_COSMETIC = re.compile(r"[\W_]+")


class Fact(NamedTuple):
    """One sentence of the evidence."""

    wording: Clauses
    setting: frozenset[str] = frozenset()
    """The terms of its heading, which it need not repeat."""
    previous: frozenset[str] = frozenset()
    """The terms of the sentence before it."""
    elsewhere: frozenset[str] = frozenset()
    """The terms that head other sections, and are nowhere in its own."""
    value: str | None = None
    """Set if it was looked up for the customer: the words that a reply must repeat exactly."""


class EvidenceIndex:
    """Immutable evidence, with indexes that are built when first needed."""

    def __init__(self, title: str, url: str | None, passages: tuple[Passage, ...]) -> None:
        self.title, self.url, self._passages = title, url, passages

    @cached_property
    def digest(self) -> str:
        return derive_id((self.title, self.url, [(p.heading, p.text) for p in self._passages]))

    @cached_property
    def text(self) -> str:
        return "\n".join([self.title, *("\n".join(section) for section in self._sections)])

    @cached_property
    def quotations(self) -> Counter[str]:
        """Count the fingerprints of its sentences."""
        return Counter(map(fingerprint, sentences(self.text)))

    @cached_property
    def topic(self) -> frozenset[str]:
        """Return the terms that any statement may use: the title's, and the article's own URL."""
        return frozenset(read(self.title).terms.keys() | read(self.url or "").terms.keys())

    @cached_property
    def by_term(self) -> dict[str, list[Fact]]:
        index = defaultdict(list)
        for fact in self._facts():
            for meaning in fact.wording.terms:
                index[meaning].append(fact)
        return dict(index)

    def about(self, statement: Clauses) -> Iterator[Fact]:
        """Yield the facts that share a term with the statement. One may come more than once."""
        for meaning in statement.terms:
            yield from self.by_term.get(meaning, ())[:CANDIDATES]

    @cached_property
    def _sections(self) -> list[tuple[str, str]]:
        return [(passage.heading or "", unmarked(passage.text)) for passage in self._passages]

    def _facts(self) -> Iterator[Fact]:
        yield Fact(read(self.title))
        headings = frozenset(read("; ".join(heading for heading, _ in self._sections)).terms)
        for heading, text in self._sections:
            setting = frozenset(read(heading).terms)
            previous = frozenset[str]()
            wordings = [read(sentence) for sentence in sentences(f"{heading}\n{text}")]
            elsewhere = headings.difference(*(wording.terms for wording in wordings))
            for wording in wordings:
                yield Fact(wording, setting, previous, elsewhere)
                previous = frozenset(wording.terms)


class CustomerFactIndex(EvidenceIndex):
    """The facts that lookup skills found. None is context for another."""

    def __init__(self, facts: Sequence[CustomerFact]) -> None:
        super().__init__("", None, tuple(Passage(heading=None, text=str(fact)) for fact in facts))
        self._customer_facts = facts

    @override
    def _facts(self) -> Iterator[Fact]:
        for fact in self._customer_facts:
            for value in sentences(fact.value):
                yield Fact(read(f"{fact.label}: {value}"), value=value.rstrip(".。!！"))


def evidence_of(candidate: Candidate) -> EvidenceIndex:
    """Return a candidate's index.

    A past ticket's title is another customer's question, and proves nothing.
    """
    title = "" if candidate.source is Source.HISTORY else candidate.title
    arrange = _from_article if candidate.source is Source.ARTICLE else EvidenceIndex
    return arrange(title, candidate.url, excerpt_of(candidate).passages)


# Past tickets and orders are not cached, so that none outlives an erasure.
_from_article = lru_cache(maxsize=512)(EvidenceIndex)


def unmarked(text: str) -> str:
    """Drop the marks of bold type and code, which would hide where a sentence ends."""
    return text.replace("**", "").replace("`", "")


def fingerprint(sentence: str) -> str:
    """Return a key that ignores a sentence's layout. It is empty for one that says nothing."""
    exact = " ".join(_SIGNIFICANT.findall(sentence))
    return f"{_COSMETIC.sub('', sentence).casefold()} {exact}".strip()
