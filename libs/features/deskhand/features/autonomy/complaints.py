"""Stops automatic answers that draw more complaints than the error bound allows. No I/O.

Every run of answers from a complained one to the latest is tested. So a long good past hides no
new fault, and complaints that arrive together are set against all the answers since theirs.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from deskhand.contracts.conversation import AnswerPosition
from deskhand.contracts.facts import Verdict

EVIDENCE = 7
"""The log likelihood ratio, against complaints at the allowed error rate, that stops answers."""
FEWEST_COMPLAINTS = 3
FEWEST_ARTICLES = 3
"""Complaints about fewer articles do not stop the others."""
KEPT = 200
REVIEWS_FOR_AN_ARTICLE, REVIEWS_FOR_ALL = 3, 10


@dataclass
class Stop:
    """A halt of automatic answers, which reviews without an error lift."""

    article: str | None
    """None: all answers are stopped."""
    since: datetime
    complaints: int
    answers: int
    upheld: set[Hashable] = field(default_factory=set)
    """The reviews in a row that have found no error."""

    @property
    def reviews_needed(self) -> int:
        return (REVIEWS_FOR_AN_ARTICLE if self.article else REVIEWS_FOR_ALL) - len(self.upheld)


class _Complaint(NamedTuple):
    place: int
    """How many answers had been sent before the one that it is about."""
    voice: Hashable
    """Complaints with the same voice count once."""
    article: str | None


@dataclass
class _Scope:
    """The automatic answers from one article, or all of them."""

    answers: int = 0
    looked_at: int = 0
    """People have looked since this many answers, so complaints about those are settled."""
    complaints: deque[_Complaint] = field(default_factory=lambda: deque(maxlen=KEPT))


class Complaints:
    """Counts complaints against the answers sent, by article and overall."""

    def __init__(self, max_error: float) -> None:
        self._max_error = max_error
        self._scopes: defaultdict[str | None, _Scope] = defaultdict(_Scope)
        self.stops: dict[str | None, Stop] = {}
        """By article. The key None stands for all answers, here and in the scopes."""

    def stop_for(self, article: str | None) -> Stop | None:
        """Return the stop that holds for answers from this article, if any."""
        return self.stops.get(None) or self.stops.get(article)

    def next_place(self, article: str | None) -> AnswerPosition:
        """Return the position that the next automatic answer from this article will have."""
        return AnswerPosition(
            overall=self._scopes[None].answers, in_article=self._scopes[article].answers
        )

    def count_answers(self, answers: Iterable[tuple[str | None, int]]) -> None:
        for article, number in answers:
            for key in {None, article}:
                self._scopes[key].answers += number

    def complain(self, verdict: Verdict, question: int) -> None:
        """Count a complaint. With no customer id, one question may be one person's or many's, so
        its repeats can stop their article, but not the others."""
        place, article = verdict.place, verdict.article
        assert place
        if article:
            voice = verdict.customer or object()
            self._add(article, _Complaint(place.in_article, voice, article), verdict.at)
        self._add(
            None, _Complaint(place.overall, verdict.customer or question, article), verdict.at
        )

    def review(self, verdict: Verdict, question: int) -> None:
        """Count a person's verdict towards lifting the stops that its draft falls under."""
        for key in {None, verdict.article} & self.stops.keys():
            stop, scope = self.stops[key], self._scopes[key]
            if verdict.right:
                stop.upheld.add(object() if key else question)
            elif verdict.qualified:
                stop.upheld.clear()
            if not stop.reviews_needed:
                del self.stops[key]
                scope.complaints.clear()
                scope.looked_at = scope.answers

    def _add(self, key: str | None, complaint: _Complaint, at: datetime) -> None:
        scope = self._scopes[key]
        if key in self.stops or complaint.place < scope.looked_at:
            return
        if any(earlier.voice == complaint.voice for earlier in scope.complaints):
            others = (earlier for earlier in scope.complaints if earlier.voice != complaint.voice)
            scope.complaints = deque(others, KEPT)
        scope.complaints.append(complaint)
        by_article = Counter[str | None]()
        latest_first = sorted(scope.complaints, key=lambda one: -one.place)
        for number, earliest in enumerate(latest_first, 1):
            by_article[earliest.article] += 1
            answers = max(number, scope.answers - earliest.place)
            if self._are_too_many(number if key else _spread(by_article), answers):
                self.stops[key] = Stop(key, at, number, answers)
                return

    def _are_too_many(self, complaints: int, answers: int) -> bool:
        rate, allowed = complaints / answers, self._max_error
        if complaints < FEWEST_COMPLAINTS or rate <= allowed:
            return False
        silent = (answers - complaints) * math.log((1 - rate) / (1 - allowed)) if rate < 1 else 0
        return complaints * math.log(rate / allowed) + silent > EVIDENCE


def _spread(by_article: Counter[str | None]) -> int:
    """Count the complaints that stopping the worst article would leave unexplained."""
    is_spread = len(by_article) >= FEWEST_ARTICLES
    return by_article.total() - max(by_article.values()) if is_spread else 0
