"""Finds the sections that stand on their own, such as an FAQ's, and those a question needs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from deskhand.language.articles.instructions import ERROR_CODE, PLATFORM, WARNING_HEADING
from deskhand.language.articles.lookup_tables import LookupQuery
from deskhand.language.articles.outline import FEWEST_ENTRIES, PART_WORDS, WHOLE_WORDS, Part
from deskhand.language.terms import words

MOST_ANSWERS = 3
"""If more of an FAQ's questions match equally well, none matches clearly."""
FEW_QUESTIONS = 5

_CONJUNCTION = re.compile(r" (?:and|&) |[与和及]", re.IGNORECASE)


class EntryGroup:
    """Sections of one kind: questions, error codes or platforms."""

    def __init__(self, entries: Sequence[Part]) -> None:
        self.entries = entries
        self._is_faq = entries[0].is_question
        self._size = _size(entries)
        names = {entry: set(words(entry.heading or "")) for entry in entries}
        counts = Counter(word for name in names.values() for word in name)
        self._names = {
            entry: {word: 1 / counts[word] for word in name if 2 * counts[word] <= len(entries)}
            for entry, name in names.items()
        }

    def needed(self, match: Part, question: LookupQuery) -> Sequence[Part]:
        """Return the entries that the question names, or else all of them if they are few."""
        matched = [it for it in (match.section[0], *match.ancestors()) if it in self._names]
        scores = {
            entry: sum(name[word] for word in name.keys() & question.words)
            for entry, name in self._names.items()
        }
        named = [entry for entry in self.entries if scores[entry]]
        if self._is_faq:
            best = max(scores.values())
            named = [entry for entry in named if scores[entry] == best]
            named = [*named, *matched] if 0 < len(named) <= MOST_ANSWERS else []
        if not named and not (question.is_empty and matched):
            is_few = self._size <= (PART_WORDS if self._is_faq and matched else WHOLE_WORDS)
            if is_few:
                return self.entries
        return self._with_preparations(named or matched)

    def _with_preparations(self, chosen: Sequence[Part]) -> Sequence[Part]:
        """Add what steps depend on. A few questions around one procedure describe one task."""
        if not self._is_faq or not any(entry.numbers for entry in chosen):
            return chosen
        procedures = sum(bool(entry.numbers) for entry in self.entries)
        if procedures == 1 and len(self.entries) <= FEW_QUESTIONS:
            return self.entries
        return [*chosen, *(it for it in self.entries if WARNING_HEADING.search(it.heading or ""))]


def entry_groups(parts: Sequence[Part]) -> Iterator[EntryGroup]:
    """Yield the article's questions as one group, and each run of error codes or platforms."""
    questions: list[Part] = []
    for parent in parts:
        for kind, group in groupby(parent.children, _kind):
            run = list(group)
            if kind == "question" and (len(run) > 1 or len(parent.children) == 1):
                questions += run
            elif _are_alternatives(kind, run):
                yield EntryGroup(run)
    if len(questions) >= FEWEST_ENTRIES:
        yield EntryGroup(questions)


def _are_alternatives(kind: str | None, run: Sequence[Part]) -> bool:
    """Return whether a reader needs only one of these sections.

    Short platforms stay together: "On your iPhone" and "On your Mac" may be one task.
    """
    if kind == "platform":
        return len(run) > 1 and _size(run) > PART_WORDS
    return kind == "code" and len(run) >= FEWEST_ENTRIES


def _size(sections: Sequence[Part]) -> float:
    return sum(part.size for section in sections for part in section.subtree())


def _kind(part: Part) -> str | None:
    if part.is_question:
        return "question"
    if PLATFORM.fullmatch(part.heading or ""):
        return "platform"
    return "code" if ERROR_CODE.match(part.heading or "") else None


class SecondSubject:
    """The sections on the second half of a title such as "Opening hours and shop pickup".

    The first half is never left out, since it may be what has to be done first.
    """

    def __init__(self, title: str, parts: Sequence[Part]) -> None:
        self.parts: Sequence[Part] = ()
        self._words: set[str] = set()
        subjects = [set(words(half)) for half in _CONJUNCTION.split(title)]
        if len(subjects) != 2 or any(part.numbers or part.is_step for part in parts):
            return
        first, second = subjects[0] - subjects[1], subjects[1] - subjects[0]
        sections = [(it, set(words(it.heading or ""))) for it in parts[0].children]
        start = next((it for it, name in sections if name & second), None)
        if start and sections[0][0] is not start and sections[0][1] & first:
            later = [name for it, name in sections if it.number >= start.number]
            if not any(name & first for name in later):
                self.parts, self._words = parts[start.number :], second

    def omitted(self, match: Part, question: LookupQuery) -> Sequence[Part]:
        is_wanted = (
            not match.level
            or match in self.parts
            or not self._words.isdisjoint(question.phrase.split())
        )
        return () if is_wanted else self.parts
