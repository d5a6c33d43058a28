"""Ranks past tickets by likeness, and judges whether one's resolution would hold again."""

from collections import defaultdict
from collections.abc import Sequence

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.facts import INQUIRY_LIMIT, Candidate, Hit, Passage
from deskhand.contracts.payloads import SimilarFound
from deskhand.contracts.ticket import summarise
from deskhand.contracts.vocabulary import Source
from deskhand.language.detect import language_of
from deskhand.search.embedder import Vectors
from deskhand.search.index import Index, Scores, best

NEIGHBOURS = 20
CLOSE_ENOUGH = 0.3
"""How far from the average past ticket towards an identical one a proposed ticket must be."""


class Archive:
    """Immutable."""

    def __init__(self, index: Index[PastTicket]) -> None:
        self.index = index
        self._by_customer: defaultdict[str | None, list[PastTicket]] = defaultdict(list)
        for ticket in index.documents:
            self._by_customer[ticket.customer_id].append(ticket)

    def written_by(self, customer_id: str) -> list[PastTicket]:
        """Past tickets have no dates, so the highest id is taken for the latest."""
        theirs = self._by_customer.get(customer_id, [])
        return sorted(theirs, key=lambda ticket: (len(ticket.id), ticket.id), reverse=True)

    def search(
        self, texts: Sequence[str], vectors: Vectors, languages: Sequence[str | None]
    ) -> list[SimilarFound]:
        similarities = self.index.similarities(self.index.queries(texts, vectors))
        return [
            self._found(scores, language or language_of(text))
            for scores, text, language in zip(similarities, texts, languages, strict=True)
        ]

    def _found(self, scores: Scores, language: str) -> SimilarFound:
        near = [(self.index.documents[i], float(scores[i])) for i in best(scores, NEIGHBOURS)]
        hits = tuple(
            Hit(id=ticket.id, title=summarise(ticket.subject, ticket.body), score=round(score, 4))
            for ticket, score in near[:5]
            if score > 0
        )
        average = (float(scores.sum()) - near[0][1]) / (len(scores) + 1) if near else 0
        for ticket, score in near:
            closeness = (score - average) / (1 - average)
            if closeness < CLOSE_ENOUGH:
                break
            resolution = ticket.resolution
            if resolution and ticket.held is not False and language_of(resolution) == language:
                outcomes = [other.held for other, _ in near if other.resolution == resolution]
                candidate = _candidate(ticket, resolution, language, closeness * _holds(outcomes))
                return SimilarFound(hits=hits, candidate=candidate)
        return SimilarFound(hits=hits, candidate=None)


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
