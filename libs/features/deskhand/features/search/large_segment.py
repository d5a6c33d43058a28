"""Among very many documents, a shortlist is scored, and a sample stands in for the rest."""

from collections.abc import Iterator
from typing import override

import numpy as np

from deskhand.contracts.documents import Document
from deskhand.features.search.ranking import Positions, Scores, best, ranges
from deskhand.features.search.segment import (
    LEXICAL_WEIGHT,
    Nearest,
    Queries,
    Rows,
    Scored,
    Segment,
    Wanted,
    blend,
)
from deskhand.features.search.shortlist import Shortlist
from deskhand.features.search.weights import TermCounts, TermWeights, only_columns, row_of
from deskhand.infra.embeddings.vectors import Vectors

MANY = 20_000
"""From this many passages on, a shortlist is quicker than scoring them all."""
SAMPLE = 250
EXCEPTIONAL = 5
"""A sampled document that ranks this high stands for itself alone."""


def is_large(sizes: Positions) -> bool:
    """`sizes` has the number of passages in each document."""
    return bool(sizes.sum() >= MANY) and len(sizes) >= 4 * SAMPLE


class LargeSegment[D: Document](Segment[D]):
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
        top = best(scores, count)
        return Nearest(
            np.take_along_axis(listed, top, axis=1),
            np.take_along_axis(scores, top, axis=1),
            self._totals(queries, self._sample.similarities(queries)),
        )

    @override
    def scored(self, queries: Queries, wanted: Wanted) -> Iterator[Scored]:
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
            yield Scored(
                positions[order],
                np.concatenate([exact, others])[order],
                np.where(order < len(exact), 1, weight),
            )

    def _totals(self, queries: Queries, sampled: Scores) -> Scores:
        """Most of a similarity is linear in the document, and there the sample's error is known."""
        lexical = only_columns(queries.terms, self._known) @ self._term_error
        dense = queries.vectors @ self._vector_error
        error = LEXICAL_WEIGHT * lexical + (1 - LEXICAL_WEIGHT) * dense
        totals: Scores = (sampled.mean(axis=1) - error) * len(self)
        return totals

    def _listed(
        self, queries: Queries, wanted: Wanted | None = None
    ) -> Iterator[tuple[Positions, Scores]]:
        """For each query, its shortlist and those `wanted`, in order, with their similarities."""
        known = only_columns(queries.terms, self._known)
        terms = [row_of(known, row) for row in range(len(queries.vectors))]
        for row, found in enumerate(self._shortlist.of(terms, queries.vectors)):
            listed = np.union1d(found, wanted(row)) if wanted else np.sort(found)
            vector = queries.vectors[row]
            lexical, dense = self._lexical(terms[row], listed), self._dense(vector, listed)
            yield listed, blend(lexical, dense, vector.any() & self._readable[listed])

    def _lexical(self, terms: TermCounts, documents: Positions) -> Scores:
        """SciPy takes longer to pick out so few rows than this takes in all."""
        query, ours = np.zeros(len(self._known), np.float32), self._terms
        query[terms.columns] = terms.weights
        starts = ours.indptr[documents]
        sizes = ours.indptr[documents + 1] - starts
        cells = ranges(starts, sizes)
        # The zero at the end is for documents with no terms, where `reduceat` takes the next cell.
        products = np.append(
            query.take(ours.indices.take(cells)) * ours.data.take(cells), np.float32(0)
        )
        cosines: Scores = np.add.reduceat(products, sizes.cumsum() - sizes)
        cosines[sizes == 0] = 0
        return cosines

    def _dense(self, vector: Vectors, documents: Positions) -> Scores:
        dense: Scores = self._wholes.take(documents, axis=0) @ vector
        if self._wholes is self.rows.vectors:
            return dense
        sizes = self.rows.sizes[documents]
        passages = self.rows.vectors.take(ranges(self._bounds[documents], sizes), axis=0) @ vector
        closest: Scores = np.maximum.reduceat(passages, sizes.cumsum() - sizes)
        return (dense + closest) / 2
