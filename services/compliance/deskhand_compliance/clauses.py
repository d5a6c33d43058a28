"""Reads a sentence as clauses of terms, so that two wordings of one thing can be compared."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from deskhand.language.terms import HAN, tokens
from deskhand_compliance import lexicon

LINK = (
    r"(?:[a-z]{2,10}://|www\.)[!#-'*-;=?-Z_a-z~]*[\w/=#-](?<![^\0-~])"
    r"|(?<![a-z0-9.+_-])[a-z0-9.+_-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
)


class TermKind(Enum):
    WORD = auto()
    FIGURE = auto()
    """A number with its unit, a date, a code, a link or an address. It has no synonyms."""
    NEGATION = auto()


class Term(NamedTuple):
    meaning: str
    written: str
    kind: TermKind


def _entries(text: str) -> list[str]:
    return [entry.replace("_", " ") for entry in text.split()]


def _stems(phrase: str) -> str:
    return " ".join(tokens(phrase)) or phrase


def _classes(table: str) -> dict[str, str]:
    lines = [_entries(line) for line in table.strip().splitlines()]
    return {_stems(entry): _stems(line[0]) for line in lines for entry in line}


def _any_of(phrases: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(phrases), key=lambda p: (-len(p), p))))


def _meaning(phrase: str) -> str:
    stems = _stems(phrase)
    return _SYNONYMS.get(stems, stems)


def _meanings(text: str) -> frozenset[str]:
    return frozenset(map(_meaning, _entries(text)))


_SYNONYMS = _classes(lexicon.SYNONYMS)
_UNITS = _classes(lexicon.UNITS)
_NEGATIONS = frozenset(_entries(lexicon.NEGATIONS))
_DATES = _meanings(lexicon.DATES)
_SETBACKS = _meanings(lexicon.SETBACKS)
_NEUTRAL = frozenset(map(_stems, _entries(lexicon.NEUTRAL + lexicon.IDIOMS)))
COURTESY = _meanings(lexicon.COURTESY)
OUTCOMES = _meanings(lexicon.OUTCOMES)
PIVOTS = _meanings(lexicon.PIVOTS)
TIMES = _meanings(lexicon.TIMES)

_NUMERALS = {"两": "2"} | {
    numeral: str(value)
    for numerals in (lexicon.NUMERALS, lexicon.NUMERALS_ZH)
    for value, numeral in enumerate(numerals.split())
}
_KNOWN = _entries(
    lexicon.NEUTRAL + lexicon.COURTESY + lexicon.IDIOMS + lexicon.NEGATIONS + lexicon.SYNONYMS
) + _entries(f"{lexicon.SETBACKS} {lexicon.PIVOTS} {lexicon.DATES}")
_END = "(?![a-z0-9])"
_NUMBER = rf"\d{{1,20}}(?:[.,:/]\d{{1,20}}){{0,5}}|{_any_of(_NUMERALS)}"
_TERM = re.compile(
    rf"(?P<link>{LINK})"
    rf"|(?P<sign>[$¥€£] ?)?(?P<number>{_NUMBER})(?: ?(?:-|–|~|to|至|到) ?(?P<upper>{_NUMBER}))?"
    rf"(?:[ -]?(?P<unit>{_any_of(_entries(lexicon.UNITS))})s?(?![a-z])|{_END}(?<!一))"
    rf"|(?:{_any_of(p for p in _KNOWN if p.isascii() and not p.isalpha())}){_END}"
    rf"|{_any_of(p for p in _KNOWN if not p.isascii() and len(p) > 1)}"
    rf"|[{HAN}]|[^\W_{HAN}]{{1,40}}(?:\.[a-z]{{2,10}}{_END})*",
    re.IGNORECASE,
)
SUPPOSES = re.compile(r"(?:if|should|once|when)\b|如|若|一旦", re.IGNORECASE)
_CODE = re.compile(r"(?=[a-z]+\d|0x)[a-z\d]+")
_AND = re.compile(r" and |并且?", re.IGNORECASE)
_PARTICLE = re.compile(r"\b(turn|switch)(?:s|ed|ing)?((?: [\w-]{1,20}){0,3}?) (on|off)\b", re.I)
_BORDER = re.compile(
    r"([,:](?!\d|//)|;|\b(?:and then|then|but)\b|然后|但是)|\b(?:and|or)\b|并且?|或者?", re.I
)
_DEPENDS = re.compile(
    r"\s*(?:(?:if|for|when|once|after|before|with|within|unless|to|in|on|at|as|even)\b"
    r"|如|若|对于|一旦)|.*(?:[时后前内]|的.{0,4})\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clauses:
    """A sentence, or a part of one."""

    text: str
    clauses: tuple[tuple[Term, ...], ...]

    @cached_property
    def terms(self) -> dict[str, Term]:
        """By meaning, without the negations."""
        return {t.meaning: t for c in self.clauses for t in c if t.kind is not TermKind.NEGATION}

    @cached_property
    def supposed(self) -> set[str]:
        """The terms that stand only in an opening condition."""
        if not SUPPOSES.match(self.text) or not self.clauses[1:]:
            return set()
        return self.meanings[0].difference(*self.meanings[1:])

    @cached_property
    def parts(self) -> list[Clauses]:
        return statements(self.text)

    @cached_property
    def meanings(self) -> list[set[str]]:
        """Clause by clause."""
        return [{term.meaning for term in clause} for clause in self.clauses]

    @cached_property
    def figures(self) -> set[str]:
        return {meaning for meaning, term in self.terms.items() if term.kind is TermKind.FIGURE}

    @cached_property
    def codes(self) -> set[str]:
        """The figures that name an error or a product, and so promise nothing."""
        return set(filter(_CODE.fullmatch, self.figures))

    @cached_property
    def neighbours(self) -> dict[tuple[str, str], set[str]]:
        """For a term and a side, the terms that stand there."""
        found = defaultdict(set)
        for clause in self.clauses:
            for left, right in pairwise(
                t.meaning for t in clause if t.kind is not TermKind.NEGATION
            ):
                found[left, "right"].add(right)
                found[right, "left"].add(left)
        return dict(found)

    @cached_property
    def negates(self) -> bool:
        return any(term.kind is TermKind.NEGATION for clause in self.clauses for term in clause)

    @cached_property
    def denied(self) -> set[str]:
        """What follows a negation in its clause, or comes before one that ends it."""
        found: set[str] = set()
        for clause in self.clauses:
            kinds = [term.kind for term in clause]
            if TermKind.NEGATION in kinds:
                scope = clause[kinds.index(TermKind.NEGATION) + 1 :] or clause
                found.update(term.meaning for term in scope)
        return found & self.terms.keys()

    @cached_property
    def affirmed(self) -> set[str]:
        """What is in a clause with nothing negative about it."""
        return {
            term.meaning
            for clause in self.clauses
            if not any(t.kind is TermKind.NEGATION or t.meaning in _SETBACKS for t in clause)
            for term in clause
        }


def read(text: str) -> Clauses:
    """Parse a text into clauses of terms."""
    parts = statements(text)
    return Clauses(text, tuple(clause for part in parts for clause in part.clauses))


def statements(sentence: str) -> list[Clauses]:
    """The parts of a sentence that can stand alone. A condition or a label cannot."""
    text = unicodedata.normalize("NFKC", sentence).replace("’", "'")
    text = _PARTICLE.sub(r"\1 \3\2", text)
    masked = re.sub(LINK, lambda link: "_" * len(link[0]), text, flags=re.IGNORECASE)
    found, clauses, labelled = [], [], False
    start = part = position = 0
    for border in _BORDER.finditer(masked + ";"):
        terms, words = tuple(_terms(text[position : border.start()])), text[part : border.start()]
        if border[1] == ":" and not labelled and _is_label(words, terms):
            labelled = True
            continue
        clauses.append(terms)
        position = border.end()
        if border[1] == ";" or (border[1] and not labelled and not _DEPENDS.match(words)):
            found.append(Clauses(text[start : border.start()].strip(), tuple(clauses)))
            clauses, start, labelled = [], position, False
        part = position if border[1] else part
    return found


def _is_label(words: str, terms: Sequence[Term]) -> bool:
    """What stands before a colon names the subject of all the rest, unless it is a lead-in."""
    is_one_word = words.isascii() and words.isalpha()
    return any(is_one_word or term.meaning not in COURTESY for term in terms)


def conjuncts(statement: Clauses) -> list[Clauses]:
    """The steps that "and" joins. Empty if it joins single words, or has a condition."""
    parts = [read(part) for part in _AND.split(statement.text)]
    stand_alone = all(len(part.terms) > 1 for part in parts) and not _DEPENDS.match(statement.text)
    return parts if len(parts) > 1 and stand_alone and not statement.negates else []


def listed(terms: Sequence[Term]) -> str:
    """Return the first eight terms in quotation marks, for a rejection's reason."""
    return ", ".join(f"“{term.written[:200]}”" for term in terms[:8])


def _terms(clause: str) -> Iterator[Term]:
    for found in _TERM.finditer(clause):
        written = found[0]
        if found["link"]:
            yield Term(written.rstrip("/"), written, TermKind.FIGURE)
        elif found["number"] and written.casefold() != "one":
            yield Term(_quantity(found), written, TermKind.FIGURE)
        elif written.casefold() in _NEGATIONS:
            yield Term("not", written, TermKind.NEGATION)
        elif _stems(written) not in _NEUTRAL:
            meaning = _meaning(written)
            exact = meaning in _DATES or any(c.isdigit() or c == "." for c in written)
            yield Term(meaning, written, TermKind.FIGURE if exact else TermKind.WORD)


def _quantity(found: re.Match[str]) -> str:
    numbers = [n.casefold() for n in (found["number"], found["upper"]) if n]
    unit = _stems((found["sign"] or found["unit"] or "").strip())
    value = "-".join(_NUMERALS.get(n) or re.sub(r",(?=\d{3})|\.00$", "", n) for n in numbers)
    return f"{value} {_UNITS.get(unit, '')}".strip()
