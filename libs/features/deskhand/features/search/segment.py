"""Lays documents out for scoring. Each is the sum of its passages, in words as in meaning."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from deskhand.contracts.documents import Document
from deskhand.features.search.entries import IndexEntry
from deskhand.features.search.ranking import Positions, Scores, ranges, top_k_per_row
from deskhand.features.search.weights import TermWeights, only_columns, row_of, unit_rows
from deskhand.infra.embeddings.vectors import Vectors, readable, unit
from deskhand.language.terms import search_terms

LEXICAL_WEIGHT = 0.5
TERMS = 2**20

# Hashing needs no vocabulary, so a change leaves the other documents' counts as they are.
COUNTER = HashingVectorizer(
    analyzer=search_terms, n_features=TERMS, alternate_sign=False, norm=None, dtype=np.float32
)


type Wanted = Callable[[int], Positions]
"""For the query in that row, the documents that must be scored however unlike it they are."""


class Queries(NamedTuple):
    """A batch of queries, with a row of term weights and a vector for each."""

    terms: sparse.csr_matrix
    vectors: Vectors


class Nearest(NamedTuple):
    """The nearest documents, in a row for each query."""

    positions: Positions
    scores: Scores
    totals: Scores
    """The sum of its similarities with all the documents."""


class DocumentScores(NamedTuple):
    """Enough of the documents to take a sum over all of them, for one query."""

    positions: Positions
    """In order."""
    similarities: Scores
    weights: NDArray[np.float64]
    """How many documents each stands for. The similarity is exact where that is 1."""


class Rows[D: Document](NamedTuple):
    """A row of term counts and a vector for each passage, in document order."""

    documents: Sequence[D]
    sizes: NDArray[np.intp]
    counts: sparse.csr_matrix
    vectors: Vectors

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        counts = sparse.csr_matrix((0, TERMS), dtype=np.float32)
        return cls([], np.zeros(0, np.intp), counts, np.zeros((0, dimensions), np.float32))

    def without(self, gone: Container[str]) -> Rows[D]:
        return self.only(np.array([document.id not in gone for document in self.documents], bool))

    def only(self, stays: NDArray[np.bool_]) -> Rows[D]:
        if stays.all():
            return self
        rows, documents = np.repeat(stays, self.sizes), [*compress(self.documents, stays)]
        return Rows(documents, self.sizes[stays], self.counts[rows], self.vectors[rows])

    def joined(self, other: Rows[D]) -> Rows[D]:
        return Rows(
            [*self.documents, *other.documents],
            np.concatenate([self.sizes, other.sizes]),
            sparse.vstack([self.counts, other.counts]),
            np.vstack([self.vectors, other.vectors]),
        )

    def extended(self, entries: Sequence[IndexEntry[D]]) -> Rows[D]:
        if not entries:
            return self
        return self.joined(
            Rows(
                [entry.document for entry in entries],
                np.array([len(entry.texts) for entry in entries], np.intp),
                COUNTER.transform([text for entry in entries for text in entry.texts]),
                np.vstack([entry.vectors for entry in entries]),
            )
        )


class Segment[D: Document]:
    """An immutable set of documents that are scored together."""

    def __init__(self, rows: Rows[D], weights: TermWeights) -> None:
        self.rows, self.weights = rows, weights
        self.ids = frozenset(document.id for document in rows.documents)
        self._bounds = np.concatenate([[0], np.cumsum(rows.sizes)])
        passages = np.arange(len(rows.vectors))
        members = sparse.csr_matrix(
            (np.ones(len(passages), np.float32), passages, self._bounds),
            shape=(len(self), len(passages)),
        )
        self._known = np.unique(rows.counts.indices)
        terms = only_columns(weights.of(rows.counts), self._known)
        self._postings = unit_rows(members @ terms).T.tocsr()
        self._wholes = rows.vectors if len(passages) == len(self) else unit(members @ rows.vectors)
        self._readable = readable(self._wholes)

    def __len__(self) -> int:
        return len(self.rows.documents)

    def similarities(self, queries: Queries) -> Scores:
        lexical = only_columns(queries.terms, self._known) @ self._postings
        return self._blended(lexical.toarray(), queries.vectors)

    def _blended(
        self, lexical: Scores, vectors: Vectors, documents: Positions | None = None
    ) -> Scores:
        """Combine the lexical cosines with those of the vectors, for all documents or for some.

        `lexical` and `vectors` have a row for each query.
        """
        chosen = slice(None) if documents is None else documents
        dense = vectors @ self._wholes[chosen].T
        if self._wholes is not self.rows.vectors:
            sizes, passages = self.rows.sizes[chosen], self.rows.vectors
            if documents is not None:
                passages = passages.take(ranges(self._bounds[documents], sizes), axis=0)
            dense += np.maximum.reduceat(vectors @ passages.T, sizes.cumsum() - sizes, axis=1)
            dense /= 2
        return _blend(lexical, dense, readable(vectors)[:, None] & self._readable[chosen])

    def nearest(self, queries: Queries, count: int) -> Nearest:
        scores = self.similarities(queries)
        top = top_k_per_row(scores, count)
        return Nearest(top, np.take_along_axis(scores, top, axis=1), scores.sum(axis=1))

    def scored(self, queries: Queries, wanted: Wanted) -> Iterator[DocumentScores]:
        positions, weights = np.arange(len(self)), np.ones(len(self))
        return (DocumentScores(positions, row, weights) for row in self.similarities(queries))

    def passage_similarities(self, queries: Queries, query: int, document: int) -> Scores:
        ours = slice(*self._bounds[document : document + 2])
        vector, terms = queries.vectors[query], row_of(queries.terms, query)
        lexical = (
            only_columns(self.weights.of(self.rows.counts[ours]), terms.columns) @ terms.weights
        )
        dense = self.rows.vectors[ours] @ vector
        return _blend(lexical, dense, vector.any() & self._readable[document])


def _blend(lexical: Scores, dense: Scores, both_read: NDArray[np.bool_] | np.bool_) -> Scores:
    """Return the weighted sum in `dense`, because a new matrix costs more than the sums."""
    dense *= (1 - LEXICAL_WEIGHT) / LEXICAL_WEIGHT
    dense += lexical
    dense *= LEXICAL_WEIGHT
    np.sqrt(lexical, out=dense, where=~both_read)
    return dense.clip(0, 1, out=dense)
