"""Scores documents against a batch of queries, by their words and by their meaning.

A similarity runs from 0 to 1, whatever the size of the collection:

    0.25 x cosine with the best passage + 0.25 x cosine with the whole + 0.5 x TF-IDF cosine

Where the model cannot read the query or the document, it is the square root of the TF-IDF cosine,
which spans about the same range.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from deskhand.contracts.documents import Document
from deskhand.features.search.entries import IndexEntry
from deskhand.features.search.large_segment import LargeSegment, is_large
from deskhand.features.search.ranking import Positions, Scores, top_k_per_row
from deskhand.features.search.segment import COUNTER, DocumentScores, Queries, Rows, Segment, Wanted
from deskhand.features.search.weights import TermWeights
from deskhand.infra.embeddings.vectors import Vectors

RECENT_SHARE = 0.05


class Match[D: Document](NamedTuple):
    """A document that a search found."""

    document: D
    similarity: float
    closeness: float
    """How far it is from the average document, at 0, towards an identical one, at 1."""


class Index[D: Document]:
    """An immutable search index.

    New documents join a small segment, under the term weights of the settled ones.
    All are merged, and the terms weighed anew, when the small one has outgrown RECENT_SHARE or a
    settled document leaves.
    """

    def __init__(self, settled: Sequence[Segment[D]], recent: Rows[D]) -> None:
        self._weights = settled[0].weights
        self._settled, self._recent = settled, Segment(recent, self._weights)
        self._segments = [*settled, self._recent] if self._recent else settled
        self._starts = [0, *accumulate(map(len, self._segments))]
        self.documents: Sequence[D] = [d for s in self._segments for d in s.rows.documents]

    @classmethod
    def empty(cls, dimensions: int) -> Index[D]:
        nothing: Rows[D] = Rows.empty(dimensions)
        return Index([Segment(nothing, TermWeights.learn(nothing.counts))], nothing)

    def updated(
        self,
        gone: Collection[str],
        entries: Sequence[IndexEntry[D]],
        group_of: Callable[[D], str] = lambda _: "",
    ) -> Index[D]:
        """Return a new index.

        `gone` has the ids of the deleted documents and of those that `entries` replace.
        A group is shortlisted and sampled by itself, so a large one never crowds out a small one.
        """
        settled_stay = all(segment.ids.isdisjoint(gone) for segment in self._settled)
        if settled_stay and self._recent.ids.isdisjoint(gone) and not entries:
            return self
        recent = self._recent.rows.without(gone).extended(entries)
        if settled_stay and len(recent.documents) <= RECENT_SHARE * sum(map(len, self._settled)):
            return Index(self._settled, recent)
        parts = [segment.rows.without(gone) for segment in self._settled]
        rows = reduce(Rows.joined, [*parts, recent])
        return Index(_segments(rows, group_of), Rows.empty(rows.vectors.shape[1]))

    def queries(self, texts: Sequence[str], vectors: Vectors) -> Queries:
        return Queries(self._weights.of(COUNTER.transform(texts)), vectors)

    def scored(self, queries: Queries, wanted: Wanted) -> list[DocumentScores]:
        """Score all the documents for each query.

        Among very many, score the most similar, those `wanted`, and a weighted sample of the rest.
        """
        if len(self._segments) == 1:
            return [*self._segments[0].scored(queries, wanted)]
        parts = []
        for segment, (start, end) in zip(self._segments, pairwise(self._starts), strict=True):
            found = segment.scored(queries, partial(_between, start, end, wanted))
            parts.append([(positions + start, *rest) for positions, *rest in found])
        return [
            DocumentScores(*map(np.concatenate, zip(*ours, strict=True)))
            for ours in zip(*parts, strict=True)
        ]

    def nearest(self, texts: Sequence[str], vectors: Vectors, count: int) -> list[list[Match[D]]]:
        """Return the most similar documents for each text, the best first.

        Among very many, one may be missed: see `Shortlist`. The similarities are always exact.
        """
        if not self.documents:
            return [[] for _ in texts]
        queries = self.queries(texts, vectors)
        positions, scores, totals = self._segments[0].nearest(queries, count)
        for segment, start in zip(self._segments[1:], self._starts[1:-1], strict=True):
            more = segment.nearest(queries, count)
            positions = np.hstack([positions, more.positions + start])
            scores, totals = np.hstack([scores, more.scores]), totals + more.totals
            top = top_k_per_row(scores, count)
            positions = np.take_along_axis(positions, top, axis=1)
            scores = np.take_along_axis(scores, top, axis=1)
        average = ((totals - scores[:, 0]) / (len(self.documents) + 1)).clip(min=0)[:, None]
        closeness = ((scores - average) / (1 - average)).clip(0, 1)
        return [
            [Match(self.documents[i], score, close) for i, score, close in zip(*row, strict=True)]
            for row in zip(positions.tolist(), scores.tolist(), closeness.tolist(), strict=True)
        ]

    def passage_similarities(self, queries: Queries, query: int, document: int) -> Scores:
        """Return the similarity of one query with each passage of one document."""
        part = bisect_right(self._starts, document) - 1
        within = document - self._starts[part]
        return self._segments[part].passage_similarities(queries, query, within)


def _between(start: int, end: int, wanted: Wanted, row: int) -> Positions:
    positions = wanted(row)
    return positions[(start <= positions) & (positions < end)] - start


def _segments[D: Document](rows: Rows[D], group_of: Callable[[D], str]) -> list[Segment[D]]:
    """Return a segment for each large group, and one for all the other documents."""
    weights = TermWeights.learn(rows.counts)
    groups = np.array([group_of(document) for document in rows.documents], str)
    large = [group for group in np.unique(groups) if is_large(rows.sizes[groups == group])]
    segments: list[Segment[D]] = [
        LargeSegment(rows.only(groups == group), weights) for group in large
    ]
    others = rows.only(~np.isin(groups, large))
    return [*segments, Segment(others, weights)] if others.documents or not large else segments
