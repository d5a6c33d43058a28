"""Ranks past tickets by likeness, and judges whether one's resolution would hold again."""

from collections.abc import Iterable, Sequence

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.enums import Source
from deskhand.contracts.facts import INQUIRY_LIMIT, Candidate, Hit, Passage
from deskhand.contracts.payloads import SimilarFound
from deskhand.contracts.ticket import summarise
from deskhand.features.search.change_feed import Update
from deskhand.features.search.index import Index, Match
from deskhand.infra.embeddings.vectors import Vectors
from deskhand.language.detect import language_of
from deskhand.language.privacy.names import greeted_names
from deskhand.language.privacy.public_terms import PublicTerms, TermUsage, term_keys
from deskhand.language.privacy.resolutions import redact_resolution
from deskhand.language.reply_templates import impersonal
from deskhand_history.article_terms import ArticleTerms

NEIGHBOURS = 20
MIN_CLOSENESS = 0.3
CACHE_SIZE = 10_000


class TicketIndex:
    """The searchable past tickets, and the terms that their resolutions share. Immutable."""

    def __init__(self, index: Index[PastTicket], usage: TermUsage | None = None) -> None:
        self.index = index
        self._usage = usage or _extended(TermUsage(), index.documents)
        self._resolutions: _RedactedResolutions | None = None

    def updated(self, update: Update[PastTicket]) -> TicketIndex:
        index, added = self.index.updated(*update), [entry.document for entry in update.entries]
        if len(index.documents) != len(self.index.documents) + len(added):
            # What was deleted or replaced must no longer vouch for a term.
            return TicketIndex(index)
        return TicketIndex(index, _extended(self._usage, added))

    def search(
        self,
        texts: Sequence[str],
        vectors: Vectors,
        languages: Sequence[str | None],
        articles: ArticleTerms,
    ) -> list[SimilarFound]:
        resolutions = self._resolutions
        if (
            resolutions is None
            or resolutions.articles is not articles
            or len(resolutions) > CACHE_SIZE
        ):
            resolutions = self._resolutions = _RedactedResolutions(articles, self._usage)
        nearest = self.index.nearest(texts, vectors, NEIGHBOURS)
        return [
            _search_result(matches, text, language or language_of(text), resolutions)
            for matches, text, language in zip(nearest, texts, languages, strict=True)
        ]


class _RedactedResolutions:
    """A cache of resolutions without their customers' details, for one index and its articles."""

    def __init__(self, articles: ArticleTerms, usage: TermUsage) -> None:
        self.articles = articles
        self._public_terms = PublicTerms(articles.public, articles.internal, usage)
        self._texts: dict[tuple[str, frozenset[str]], str | None] = {}
        self._removed_terms: dict[str, frozenset[str]] = {}

    def __len__(self) -> int:
        return len(self._texts)

    def for_question(
        self, ticket: PastTicket, resolution: str, language: str, question: str
    ) -> str | None:
        """Return the resolution as the customer who asks `question` may read it."""
        resolution = resolution[:INQUIRY_LIMIT]
        if (removed := self._removed_terms.get(ticket.id)) is None:
            kept = term_keys(self._redacted(ticket, resolution, language, frozenset()) or "")
            removed = frozenset(term_keys(impersonal(resolution))).difference(kept)
            self._removed_terms[ticket.id] = removed
        asked = removed and removed.intersection(term_keys(question))
        return self._redacted(ticket, resolution, language, asked)

    def _redacted(
        self, ticket: PastTicket, resolution: str, language: str, asked: frozenset[str]
    ) -> str | None:
        if (ticket.id, asked) not in self._texts:
            self._texts[ticket.id, asked] = redact_resolution(
                resolution, ticket.text[:INQUIRY_LIMIT], language, self._public_terms, asked
            )
        return self._texts[ticket.id, asked]


def _extended(usage: TermUsage, tickets: Iterable[PastTicket]) -> TermUsage:
    """Add the tickets' resolutions to `usage`. One with no customer counts as a new customer's."""
    resolutions = [
        (t.customer_id or t.id, t.resolution[:INQUIRY_LIMIT]) for t in tickets if t.resolution
    ]
    names = (name for _, text in resolutions for name in greeted_names(text))
    return usage.extended(((customer, impersonal(text)) for customer, text in resolutions), names)


def _search_result(
    matches: Sequence[Match[PastTicket]],
    question: str,
    language: str,
    resolutions: _RedactedResolutions,
) -> SimilarFound:
    hits = tuple(
        Hit(id=ticket.id, title=summarise(ticket.subject, ticket.body), score=round(similarity, 4))
        for ticket, similarity, _ in matches[:5]
        if similarity > 0
    )
    for ticket, _, closeness in matches:
        if closeness < MIN_CLOSENESS:
            break
        resolution = _offerable_resolution(ticket)
        if not resolution or language_of(resolution) != language:
            continue
        if text := resolutions.for_question(ticket, resolution, language, question):
            outcomes = [other.held for other, _, _ in matches if other.resolution == resolution]
            candidate = _candidate(ticket, text, language, closeness * _success_rate(outcomes))
            return SimilarFound(hits=hits, candidate=candidate)
    return SimilarFound(hits=hits, candidate=None)


def _offerable_resolution(ticket: PastTicket) -> str | None:
    """Return the resolution, unless it failed or would compete with the article that settled it."""
    return None if ticket.articles or ticket.held is False else ticket.resolution


def _success_rate(outcomes: Sequence[bool | None]) -> float:
    """Return how often a resolution held, starting from two times in three."""
    held, failed = outcomes.count(True), outcomes.count(False)
    return (held + 2) / (held + failed + 3)


def _candidate(ticket: PastTicket, resolution: str, language: str, confidence: float) -> Candidate:
    return Candidate(
        source=Source.HISTORY,
        id=ticket.id,
        title=summarise(ticket.subject, ticket.body),
        version=ticket.version,
        url=None,
        language=language,
        intents=(ticket.intent,) if ticket.intent else (),
        confidence=round(confidence, 4),
        passages=(Passage(heading=None, text=resolution[:INQUIRY_LIMIT]),),
    )
