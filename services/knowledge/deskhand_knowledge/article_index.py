"""Ranks articles by the chance that each is the answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Candidate, Hit, Intent
from deskhand.contracts.payloads import ArticlesFound
from deskhand.features.search.change_feed import Update
from deskhand.features.search.index import Index
from deskhand.features.search.passages import article_passages
from deskhand.features.search.ranking import Positions, top_k
from deskhand.features.search.segment import DocumentScores, Queries
from deskhand.infra.embeddings.vectors import Vectors
from deskhand.language.articles.quotation import PlainArticle
from deskhand.language.detect import language_of
from deskhand_knowledge.precedents import Precedents, Vote

Chances = NDArray[np.float64]
Mask = NDArray[np.bool_]

# "No article answers this" competes with the articles, at a similarity that rises with how alike
# they all are. docs/internals/agents.md says how these three were fitted.
SHARPNESS = 32
NO_ANSWER = 0.125
NO_ANSWER_RISE = 1.55

OTHER_LANGUAGE = 0.6
"""The share of its similarity that an article in another language keeps."""
SECOND_GUESS = 0.25
"""How much of its doubt about an intent the search may settle, where the intent agent has seen
examples. More would give unfamiliar questions to the article with the likest title."""
SEARCH_WEIGHT = 0.05
INTENT_WEIGHT = 3
"""What the search and a certain intent weigh against precedents, of which an identical one is 1."""
CITABLE = 0.2


class ArticleQuery(NamedTuple):
    """What a ticket asks, for the search."""

    text: str
    language: str | None
    intent: Intent | None
    weight: float
    """How far `text` is believed to be what the customer is asking."""


class _IndexedArticle:
    """An indexed article, which is parsed when it is first cited."""

    def __init__(self, article: Article) -> None:
        self._article = article
        self.language = language_of(f"{article.title}\n{article.body}")

    @cached_property
    def version(self) -> str:
        return self._article.version

    @cached_property
    def plain(self) -> PlainArticle:
        return PlainArticle.of(self._article)

    @cached_property
    def part_of_passage(self) -> Sequence[int]:
        return [number for number, _ in article_passages(self._article.title, self.plain)]


class ArticleIndex:
    """An immutable index of the public articles.

    An internal one is never indexed, so no search, intent or precedent can lead to it.
    """

    def __init__(self, index: Index[Article], indexed: Mapping[str, _IndexedArticle] = {}) -> None:
        self._index = index
        self._indexed = indexed
        languages = np.array([indexed[article.id].language for article in index.documents])
        self._written_in: dict[str, Mask] = {code: languages == code for code in set(languages)}
        self._positions = {article.id: i for i, article in enumerate(index.documents)}
        self._standard: defaultdict[str, list[int]] = defaultdict(list)
        for position, article in enumerate(index.documents):
            for intent in set(article.intents):
                self._standard[intent].append(position)

    def __len__(self) -> int:
        return len(self._indexed)

    def updated(self, update: Update[Article]) -> ArticleIndex:
        gone = update.changed
        entries = [entry for entry in update.entries if entry.document.is_public]
        indexed = {key: value for key, value in self._indexed.items() if key not in gone}
        indexed |= {entry.document.id: _IndexedArticle(entry.document) for entry in entries}
        index = self._index.updated(gone, entries, lambda article: indexed[article.id].language)
        return ArticleIndex(index, indexed)

    def search(
        self, questions: Sequence[ArticleQuery], vectors: Vectors, precedents: Precedents
    ) -> list[ArticlesFound]:
        articles = self._index.documents
        if not articles:
            return [ArticlesFound(hits=(), candidate=None) for _ in questions]
        texts = [question.text for question in questions]
        queries, votes = self._index.queries(texts, vectors), precedents.votes(texts, vectors)
        known = np.zeros(len(self), bool)
        known[[i for label in precedents.intents for i in self._standard_for(label)]] = True
        each = self._index.scored(queries, lambda row: self._named(questions[row], votes[row]))
        results = []
        for row, scored in enumerate(each):
            chances = self._chances(questions[row], scored, votes[row], known)
            columns = top_k(np.where(scored.weights == 1, chances, -1), 5)
            top = scored.positions[columns].tolist()
            hits = tuple(
                Hit(id=articles[i].id, title=articles[i].title, score=round(chance, 4))
                for i, chance in zip(top, chances[columns].tolist(), strict=True)
            )
            candidate = None
            if hits[0].score >= CITABLE:
                part = self._best_part(queries, row, top[0])
                candidate = self._candidate(articles[top[0]], hits[0].score, part, texts[row])
            results.append(ArticlesFound(hits=hits, candidate=candidate))
        return results

    def _named(self, question: ArticleQuery, votes: Sequence[Vote]) -> Positions:
        """Return the articles that the intent or a precedent can raise, however unlike the text."""
        standard = self._standard_for(question.intent.label if question.intent else None)
        settled = [position for ticket, _ in votes for position in self._resolving(ticket)]
        return np.array([*standard, *settled], np.intp)

    def _standard_for(self, label: str | None) -> Sequence[int]:
        return self._standard.get(label or "", ())

    def _resolving(self, ticket: PastTicket) -> set[int]:
        return {self._positions[key] for key in ticket.articles if key in self._positions}

    def _chances(
        self, question: ArticleQuery, scored: DocumentScores, votes: Sequence[Vote], known: Mask
    ) -> Chances:
        """Return each scored article's chance of being the answer.

        A sampled one gets that of all the articles that it stands for.
        """
        positions, similarities, weights = scored
        native = self._in_ticket_language(question)[positions]
        scores = np.where(native, similarities, similarities * OTHER_LANGUAGE).astype(float)
        ours = scores * native
        background = (ours @ weights - ours.max()) / (native @ weights + 1)
        odds = weights * _odds(scores)
        chances: Chances = odds / (odds.sum() + _odds(NO_ANSWER + NO_ANSWER_RISE * background))
        evidence = SEARCH_WEIGHT
        if (intent := question.intent) and intent.confidence > 0:
            standard = positions.searchsorted(self._standard_for(intent.label))
            chances = _with_intent(chances, intent, standard, scores, native, known[positions])
            evidence += INTENT_WEIGHT * intent.confidence
        return question.weight * self._with_votes(chances, evidence, votes, positions, native)

    def _in_ticket_language(self, question: ArticleQuery) -> Mask:
        """Mark the articles in the ticket's language, or failing that in English, or else all."""
        for language in (question.language or language_of(question.text), "en"):
            if language in self._written_in:
                return self._written_in[language]
        return np.ones(len(self), bool)

    def _with_votes(
        self,
        chances: Chances,
        evidence: float,
        votes: Sequence[Vote],
        positions: Positions,
        native: Mask,
    ) -> Chances:
        """Give each precedent's share to the articles that settled it, or to none.

        One that got its intent's standard answer has already spoken through the intent.
        """
        if not votes:
            return chances
        claims, claimed = np.zeros(len(chances)), 0.0
        total = evidence + sum(vote.weight for vote in votes)
        for ticket, weight in votes:
            settled = self._resolving(ticket)
            if ticket.articles and settled.issubset(self._standard_for(ticket.intent)):
                continue
            for position in settled:
                claims[positions.searchsorted(position)] += weight / total / len(settled)
            claimed += weight / total
        return (1 - claimed) * chances + np.where(native, claims, claims * OTHER_LANGUAGE)

    def _best_part(self, queries: Queries, query: int, article: int) -> int:
        entry = self._indexed[self._index.documents[article].id]
        if entry.part_of_passage[0] == entry.part_of_passage[-1]:
            return entry.part_of_passage[0]
        passages = self._index.passage_similarities(queries, query, article)
        return entry.part_of_passage[int(passages.argmax())]

    def _candidate(
        self, article: Article, confidence: float, match: int, question: str
    ) -> Candidate:
        entry = self._indexed[article.id]
        excerpt = entry.plain.excerpt(match, question)
        return Candidate(
            source=Source.ARTICLE,
            id=article.id,
            title=article.title,
            url=article.url,
            language=entry.language,
            intents=article.intents,
            confidence=confidence,
            passages=excerpt.passages,
            best=excerpt.best,
            quoted=excerpt.quoted,
            version=entry.version,
        )


def _with_intent(
    chances: Chances,
    intent: Intent,
    standard: Positions,
    scores: Chances,
    native: Mask,
    known: Mask,
) -> Chances:
    """Share the intent's confidence among its standard answers.

    A match with an article that is not `known` to the intent agent keeps its chance.
    """
    judged = known.copy()
    judged[standard] = True
    result = np.where(judged, chances * ((1 - intent.confidence) * SECOND_GUESS), chances)
    if len(preferred := standard[native[standard]]):
        standard = preferred
    share, odds = intent.confidence * (1 - chances[~judged].sum()), _odds(scores[standard])
    result[standard] += share * (odds / odds.sum())
    return result


def _odds(similarities: Chances) -> Chances:
    """Return the numerators of a softmax. Similarities are too small to overflow it."""
    return np.exp(SHARPNESS * similarities)
