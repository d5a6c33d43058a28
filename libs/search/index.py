"""Scores documents against a batch of queries, by their words and by their meaning.

A similarity runs from 0 to 1, whatever the size of the collection:

    0.25 x cosine with the best passage + 0.25 x cosine with the whole + 0.5 x TF-IDF cosine

Where the model cannot read the query or the document, it is the square root of the TF-IDF cosine,
which spans about the same range.
"""

from collections.abc import Collection, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from deskhand.contracts.documents import Document
from deskhand.search.entries import Entry
from deskhand.search.ranking import Scores, best
from deskhand.search.segment import COUNTER, Queries, Rows, Segment, segment_of
from deskhand.search.vectors import Vectors
from deskhand.search.weights import TermWeights

D = TypeVar("D", bound=Document)

RECENT_SHARE = 0.05


class Match(NamedTuple, Generic[D]):
    document: D
    similarity: float
    closeness: float
    """How far it is from the average document, at 0, towards an identical one, at 1."""


class Index(Generic[D]):
    """Immutable. New documents join a small segment, under the term weights of the large one.

    The two are merged, and the terms weighed anew, when the small one has outgrown RECENT_SHARE
    or a document leaves the large one.
    """

    def __init__(self, settled: Segment[D], recent: Rows[D]) -> None:
        self._settled, self._recent = settled, Segment(recent, settled.weights)
        self.documents: Sequence[D] = [*settled.rows.documents, *recent.documents]

    @classmethod
    def empty(cls, dimensions: int) -> "Index[D]":
        return _merged(Rows.empty(dimensions))

    def updated(self, gone: Collection[str], entries: Sequence[Entry[D]]) -> "Index[D]":
        """`gone` has the ids of the deleted documents and of those that `entries` replace."""
        settled_stay = self._settled.ids.isdisjoint(gone)
        if settled_stay and self._recent.ids.isdisjoint(gone) and not entries:
            return self
        recent = self._recent.rows.without(gone).extended(entries)
        if settled_stay and len(recent.documents) <= RECENT_SHARE * len(self._settled):
            return Index(self._settled, recent)
        return _merged(self._settled.rows.without(gone).joined(recent))

    def queries(self, texts: Sequence[str], vectors: Vectors) -> Queries:
        return Queries(self._settled.weights.of(COUNTER.transform(texts)), vectors)

    def similarities(self, queries: Queries) -> Scores:
        """A row per query and a column per document."""
        segments = [self._settled, self._recent] if self._recent else [self._settled]
        return np.hstack([segment.similarities(queries) for segment in segments])

    def nearest(self, texts: Sequence[str], vectors: Vectors, count: int) -> list[list[Match[D]]]:
        """For each text, the most similar documents, the best first.

        Among very many, one may be missed: see `Shortlist`. The similarities are always exact.
        """
        if not self.documents:
            return [[] for _ in texts]
        queries = self.queries(texts, vectors)
        positions, scores, totals = self._settled.nearest(queries, count)
        if self._recent:
            recent = self._recent.nearest(queries, count)
            positions = np.hstack([positions, recent.positions + len(self._settled)])
            scores, totals = np.hstack([scores, recent.scores]), totals + recent.totals
            top = best(scores, count)
            positions = np.take_along_axis(positions, top, axis=1)
            scores = np.take_along_axis(scores, top, axis=1)
        average = ((totals - scores[:, 0]) / (len(self.documents) + 1)).clip(min=0)[:, None]
        closeness = ((scores - average) / (1 - average)).clip(0, 1)
        return [
            [Match(self.documents[i], score, close) for i, score, close in zip(*row, strict=True)]
            for row in zip(positions.tolist(), scores.tolist(), closeness.tolist(), strict=True)
        ]

    def passage_similarities(self, queries: Queries, query: int, document: int) -> Scores:
        """Of one query with each passage of one document."""
        if document < len(self._settled):
            return self._settled.passage_similarities(queries, query, document)
        return self._recent.passage_similarities(queries, query, document - len(self._settled))


def _merged(rows: Rows[D]) -> Index[D]:
    settled = segment_of(rows, TermWeights.learn(rows.counts))
    return Index(settled, Rows.empty(rows.vectors.shape[1]))
