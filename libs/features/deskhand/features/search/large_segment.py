"""Scores a shortlist of very many documents, and estimates the rest from a sample."""

from collections.abc import Iterator
from typing import override

import numpy as np

from deskhand.contracts.documents import Document
from deskhand.features.search.ranking import Positions, Scores, top_k_per_row
from deskhand.features.search.segment import (
    LEXICAL_WEIGHT,
    DocumentScores,
    Nearest,
    Queries,
    Rows,
    Segment,
    Wanted,
)
from deskhand.features.search.shortlist import Shortlist
from deskhand.features.search.weights import (
    TermWeights,
    only_columns,
    row_of,
    row_products,
)

MANY = 20_000
"""From this many passages on, a shortlist is quicker than scoring them all."""
SAMPLE = 250
EXCEPTIONAL = 5
"""A sampled document that ranks this high stands for itself alone."""


def is_large(sizes: Positions) -> bool:
    """Return whether documents with these numbers of passages need a LargeSegment."""
    return bool(sizes.sum() >= MANY) and len(sizes) >= 4 * SAMPLE


class LargeSegment[D: Document](Segment[D]):
    """A segment that scores only a shortlist and a sample."""

    def __init__(self, rows: Rows[D], weights: TermWeights) -> None:
        super().__init__(rows, weights)
        self._terms = self._postings.T.tocsr()
        self._shortlist = Shortlist(self._wholes, self._terms)
        self._drawn = drawn = self._shortlist.spread(SAMPLE)
        self._sample = Segment(rows.only(np.isin(np.arange(len(self)), drawn)), weights)
        self._term_error = (self._terms[drawn].mean(axis=0) - self._terms.mean(axis=0)).A1
        self._vector_error = self._wholes[drawn].mean(axis=0) - self._wholes.mean(axis=0)

    @override
    def nearest(self, queries: Queries, count: int) -> Nearest:
        listed, scores = map(np.array, zip(*self._listed(queries), strict=True))
        top = top_k_per_row(scores, count)
        return Nearest(
            np.take_along_axis(listed, top, axis=1),
            np.take_along_axis(scores, top, axis=1),
            self._totals(queries, self._sample.similarities(queries)),
        )

    @override
    def scored(self, queries: Queries, wanted: Wanted) -> Iterator[DocumentScores]:
        sampled = self._sample.similarities(queries)
        rows = self._listed(queries, wanted), sampled, self._totals(queries, sampled)
        for (listed, scores), sample, total in zip(*rows, strict=True):
            unlisted = listed.take(listed.searchsorted(self._drawn), mode="clip") != self._drawn
            # One that the shortlist should have had would outweigh the best, if it stood for many.
            missed = unlisted & (sample > np.sort(scores)[-EXCEPTIONAL])
            exact = np.concatenate([scores, sample[missed]])
            others = sample[typical := unlisted & ~missed]
            weight = (len(self) - len(exact)) / max(len(others), 1)
            if len(others):  # moved so that all add up to the total
                others += ((total - exact.sum()) / weight - others.sum()) / len(others)
            positions = np.concatenate([listed, self._drawn[missed], self._drawn[typical]])
            order = positions.argsort()
            yield DocumentScores(
                positions[order],
                np.concatenate([exact, others])[order],
                np.where(order < len(exact), 1, weight),
            )

    def _totals(self, queries: Queries, sampled: Scores) -> Scores:
        """Estimate the sum of each query's similarities with all the documents.

        Most of a similarity is linear in the document, and there the sample's error is known.
        """
        lexical = only_columns(queries.terms, self._known) @ self._term_error
        dense = queries.vectors @ self._vector_error
        error = LEXICAL_WEIGHT * lexical + (1 - LEXICAL_WEIGHT) * dense
        totals: Scores = (sampled.mean(axis=1) - error) * len(self)
        return totals

    def _listed(
        self, queries: Queries, wanted: Wanted | None = None
    ) -> Iterator[tuple[Positions, Scores]]:
        """Yield each query's shortlist and those `wanted`, in order, with their similarities."""
        known = only_columns(queries.terms, self._known)
        terms = [row_of(known, row) for row in range(len(queries.vectors))]
        for row, found in enumerate(self._shortlist.of(terms, queries.vectors)):
            listed = np.union1d(found, wanted(row)) if wanted else np.sort(found)
            lexical = row_products(self._terms, listed, terms[row])
            yield listed, self._blended(lexical[None], queries.vectors[row : row + 1], listed)[0]
