"""Ranks articles by the chance that each is the answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from deskhand.contracts.documents import Article
from deskhand.contracts.facts import Candidate, Hit, Intent, Passage
from deskhand.contracts.payloads import ArticlesFound
from deskhand.contracts.vocabulary import Source
from deskhand.language.detect import language_of
from deskhand.search.embedder import Vectors
from deskhand.search.entries import Entry
from deskhand.search.index import Index, Scores, best
from deskhand.search.passages import article_passages, sections

# "No article answers this" competes with the articles, at a similarity that rises with how alike
# they all are. docs/agents.md says how these three were fitted.
SHARPNESS = 30
NO_ANSWER = 0.13
NO_ANSWER_RISE = 1.4

OTHER_LANGUAGE = 0.6
"""The share of its similarity that an article in another language keeps."""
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
        self._no_intent = np.array([not article.intents for article in index.documents], bool)
        self._standard: defaultdict[str | None, list[int]] = defaultdict(list)
        for position, article in enumerate(index.documents):
            for intent in set(article.intents):
                self._standard[intent].append(position)

    def __len__(self) -> int:
        return len(self._outlines)

    def updated(self, gone: set[str], entries: Sequence[Entry[Article]]) -> "Library":
        outlines = {key: value for key, value in self._outlines.items() if key not in gone}
        outlines |= {entry.document.id: _outline(entry.document) for entry in entries}
        return Library(self._index.updated(gone, entries), outlines)

    def search(self, questions: Sequence[Question], vectors: Vectors) -> list[ArticlesFound]:
        articles = self._index.documents
        if not articles:
            return [ArticlesFound(hits=(), candidate=None) for _ in questions]
        queries = self._index.queries([question.text for question in questions], vectors)
        results = []
        for row, similarities in enumerate(self._index.similarities(queries)):
            chances = self._chances(questions[row], similarities)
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

    def _chances(self, question: Question, similarities: Scores) -> NDArray[np.float64]:
        """The intent's standard answers share its confidence; the search shares out the rest."""
        native = self._languages == (question.language or language_of(question.text))
        if not native.any():
            english = self._languages == "en"
            native = english if english.any() else ~native
        scores = np.where(native, similarities, similarities * OTHER_LANGUAGE).astype(float)
        background = (scores[native].sum() - scores[native].max()) / (native.sum() + 1)
        no_answer = NO_ANSWER + NO_ANSWER_RISE * background
        chances: NDArray[np.float64] = softmax(SHARPNESS * np.append(scores, no_answer))[:-1]
        intent = question.intent
        if intent and (standard := self._standard.get(intent.label)):
            standard = [position for position in standard if native[position]] or standard
            # The intent agent knows nothing of articles with no intent, so a match there stands.
            share = intent.confidence * (1 - chances[self._no_intent].sum())
            chances[~self._no_intent] *= 1 - intent.confidence
            chances[standard] += share * softmax(SHARPNESS * scores[standard])
        return chances * question.weight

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
