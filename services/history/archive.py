"""Ranks past tickets by likeness, and judges whether one's resolution would hold again."""

from collections.abc import Sequence

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.facts import INQUIRY_LIMIT, Candidate, Hit, Passage
from deskhand.contracts.payloads import SimilarFound
from deskhand.contracts.ticket import summarise
from deskhand.contracts.vocabulary import Source
from deskhand.language.detect import language_of
from deskhand.search.feed import Update
from deskhand.search.index import Index, Match
from deskhand.search.vectors import Vectors

NEIGHBOURS = 20
CLOSE_ENOUGH = 0.3


class Archive:
    """Immutable."""

    def __init__(self, index: Index[PastTicket]) -> None:
        self.index = index

    def updated(self, update: Update[PastTicket]) -> Archive:
        return Archive(self.index.updated(*update))

    def search(
        self, texts: Sequence[str], vectors: Vectors, languages: Sequence[str | None]
    ) -> list[SimilarFound]:
        nearest = self.index.nearest(texts, vectors, NEIGHBOURS)
        return [
            _found(near, language or language_of(text))
            for near, text, language in zip(nearest, texts, languages, strict=True)
        ]


def _found(near: Sequence[Match[PastTicket]], language: str) -> SimilarFound:
    hits = tuple(
        Hit(id=ticket.id, title=summarise(ticket.subject, ticket.body), score=round(similarity, 4))
        for ticket, similarity, _ in near[:5]
        if similarity > 0
    )
    for ticket, _, closeness in near:
        if closeness < CLOSE_ENOUGH:
            break
        if (resolution := _own_answer(ticket)) and language_of(resolution) == language:
            outcomes = [other.held for other, _, _ in near if other.resolution == resolution]
            candidate = _candidate(ticket, resolution, language, closeness * _holds(outcomes))
            return SimilarFound(hits=hits, candidate=candidate)
    return SimilarFound(hits=hits, candidate=None)


def _own_answer(ticket: PastTicket) -> str | None:
    """A reply that an article settled would only compete with that article."""
    return None if ticket.articles or ticket.held is False else ticket.resolution


def _holds(outcomes: Sequence[bool | None]) -> float:
    """How often a resolution held, starting from two times in three."""
    held, failed = outcomes.count(True), outcomes.count(False)
    return (held + 2) / (held + failed + 3)


def _candidate(ticket: PastTicket, resolution: str, language: str, confidence: float) -> Candidate:
    return Candidate(
        source=Source.HISTORY,
        id=ticket.id,
        title=summarise(ticket.subject, ticket.body),
        url=None,
        language=language,
        intents=(ticket.intent,) if ticket.intent else (),
        confidence=round(confidence, 4),
        passages=(Passage(heading=None, text=resolution[:INQUIRY_LIMIT]),),
    )
