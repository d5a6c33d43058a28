"""Ranks articles by the chance that each is the answer."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from deskhand.contracts.documents import Article
from deskhand.contracts.facts import Candidate, Hit, Intent, Passage
from deskhand.contracts.payloads import ArticlesFound
from deskhand.contracts.vocabulary import Source
from deskhand.language.detect import language_of
from deskhand.search.feed import Update
from deskhand.search.index import Index, best
from deskhand.search.passages import article_passages, sections
from deskhand.search.segment import Scores
from deskhand.search.vectors import Vectors
from deskhand.services.knowledge.precedents import Precedents, Vote

Chances = NDArray[np.float64]
Mask = NDArray[np.bool_]

# "No article answers this" competes with the articles, at a similarity that rises with how alike
# they all are. docs/agents.md says how these three were fitted.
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
SECTIONS_AROUND = 2


class Question(NamedTuple):
    text: str
    language: str | None
    intent: Intent | None
    weight: float
    """How far `text` is believed to be what the customer is asking."""


class _Outline(NamedTuple):
    language: str
    sections: Sequence[Passage]
    section_of_passage: Sequence[int]


class Library:
    """Immutable."""

    def __init__(self, index: Index[Article], outlines: Mapping[str, _Outline] = {}) -> None:
        self._index = index
        self._outlines = outlines
        self._languages = np.array([outlines[article.id].language for article in index.documents])
        self._positions = {article.id: i for i, article in enumerate(index.documents)}
        self._standard: defaultdict[str, list[int]] = defaultdict(list)
        for position, article in enumerate(index.documents):
            for intent in set(article.intents):
                self._standard[intent].append(position)

    def __len__(self) -> int:
        return len(self._outlines)

    def updated(self, update: Update[Article]) -> "Library":
        gone, entries = update
        outlines = {key: value for key, value in self._outlines.items() if key not in gone}
        outlines |= {entry.document.id: _outline(entry.document) for entry in entries}
        return Library(self._index.updated(gone, entries), outlines)

    def search(
        self, questions: Sequence[Question], vectors: Vectors, precedents: Precedents
    ) -> list[ArticlesFound]:
        articles = self._index.documents
        if not articles:
            return [ArticlesFound(hits=(), candidate=None) for _ in questions]
        texts = [question.text for question in questions]
        queries, votes = self._index.queries(texts, vectors), precedents.votes(texts, vectors)
        results = []
        for row, similarities in enumerate(self._index.similarities(queries)):
            chances = self._chances(questions[row], similarities, votes[row], precedents.intents)
            top = best(chances, 5)
            hits = tuple(
                Hit(id=articles[i].id, title=articles[i].title, score=round(chances[i], 4))
                for i in top
            )
            candidate = None
            if hits[0].score >= CITABLE:
                passages = self._index.passage_similarities(queries, row, top[0])
                candidate = self._candidate(articles[top[0]], hits[0].score, passages)
            results.append(ArticlesFound(hits=hits, candidate=candidate))
        return results

    def _chances(
        self,
        question: Question,
        similarities: Scores,
        votes: Sequence[Vote],
        learnt: Container[str],
    ) -> Chances:
        native = self._native(question)
        scores = np.where(native, similarities, similarities * OTHER_LANGUAGE).astype(float)
        background = (scores[native].sum() - scores[native].max()) / (native.sum() + 1)
        no_answer = NO_ANSWER + NO_ANSWER_RISE * background
        chances: Chances = softmax(SHARPNESS * np.append(scores, no_answer))[:-1]
        evidence = SEARCH_WEIGHT
        if (intent := question.intent) and intent.confidence > 0:
            chances = self._with_intent(chances, intent, scores, native, learnt)
            evidence += INTENT_WEIGHT * intent.confidence
        return self._with_votes(chances, evidence, votes, native) * question.weight

    def _native(self, question: Question) -> Mask:
        """The articles in the ticket's language, or failing that in English, or else all."""
        for language in (question.language or language_of(question.text), "en"):
            if (native := self._languages == language).any():
                return np.asarray(native)
        return np.ones(len(self), bool)

    def _with_intent(
        self,
        chances: Chances,
        intent: Intent,
        scores: Chances,
        native: Mask,
        learnt: Container[str],
    ) -> Chances:
        """The intent's standard answers share its confidence.

        A match with an article that the intent agent cannot know of keeps its chance.
        """
        judged = np.zeros(len(self), bool)
        for label, positions in self._standard.items():
            judged[positions] |= label in learnt or label == intent.label
        result = np.where(judged, chances * (1 - intent.confidence) * SECOND_GUESS, chances)
        if standard := self._standard.get(intent.label or ""):
            standard = [position for position in standard if native[position]] or standard
            share = intent.confidence * (1 - chances[~judged].sum())
            result[standard] += share * softmax(SHARPNESS * scores[standard])
        return result

    def _with_votes(
        self, chances: Chances, evidence: float, votes: Sequence[Vote], native: Mask
    ) -> Chances:
        """Each precedent claims its share for the articles that settled it, or for none.

        One that got its intent's standard answer has already spoken through the intent.
        """
        claims, claimed = np.zeros(len(self)), 0.0
        total = evidence + sum(vote.weight for vote in votes)
        for ticket, weight in votes:
            settled = [
                self._positions[key] for key in set(ticket.articles) & self._positions.keys()
            ]
            if ticket.articles and set(settled) <= set(self._standard.get(ticket.intent or "", ())):
                continue
            claims[settled] += weight / total / max(len(settled), 1)
            claimed += weight / total
        return (1 - claimed) * chances + np.where(native, claims, claims * OTHER_LANGUAGE)

    def _candidate(self, article: Article, confidence: float, passages: Scores) -> Candidate:
        outline = self._outlines[article.id]
        match = outline.section_of_passage[int(passages.argmax())]
        start = max(0, match - SECTIONS_AROUND)
        return Candidate(
            source=Source.ARTICLE,
            id=article.id,
            title=article.title,
            url=article.url,
            language=outline.language,
            intents=article.intents,
            confidence=confidence,
            passages=tuple(outline.sections[start : match + SECTIONS_AROUND + 1]),
            best=match - start,
        )


def _outline(article: Article) -> _Outline:
    return _Outline(
        language_of(f"{article.title}\n{article.body}"),
        sections(article),
        [number for number, _ in article_passages(article)],
    )
