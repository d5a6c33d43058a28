"""Documents laid out for scoring. Each is the sum of its passages, in words as in meaning."""

from collections.abc import Container, Sequence
from itertools import compress
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from deskhand.contracts.documents import Document
from deskhand.language.terms import search_terms
from deskhand.search.entries import Entry
from deskhand.search.ranking import Positions, Scores, best
from deskhand.search.shortlist import Shortlist
from deskhand.search.vectors import Vectors, readable, unit
from deskhand.search.weights import TermWeights, only_columns, unit_rows

D = TypeVar("D", bound=Document)

LEXICAL_WEIGHT = 0.5
TERMS = 2**20
MANY = 20_000
"""From this many documents on, a shortlist is quicker than scoring them all."""
SAMPLE = 500
"""Documents that then stand for all of them, in a query's average similarity."""

# Hashing needs no vocabulary, so a change leaves the other documents' counts as they are.
COUNTER = HashingVectorizer(
    analyzer=search_terms, n_features=TERMS, alternate_sign=False, norm=None, dtype=np.float32
)


class Queries(NamedTuple):
    terms: sparse.csr_matrix
    vectors: Vectors


class Nearest(NamedTuple):
    """Each has a row per query."""

    positions: Positions
    scores: Scores
    totals: Scores
    """The sum of its similarities with all the documents."""


class Rows(NamedTuple, Generic[D]):
    """A row of term counts and a vector for each passage, in document order."""

    documents: Sequence[D]
    sizes: NDArray[np.intp]
    counts: sparse.csr_matrix
    vectors: Vectors

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        counts = sparse.csr_matrix((0, TERMS), dtype=np.float32)
        return cls([], np.zeros(0, np.intp), counts, np.zeros((0, dimensions), np.float32))

    def without(self, gone: Container[str]) -> "Rows[D]":
        return self.only(np.array([document.id not in gone for document in self.documents], bool))

    def only(self, stays: NDArray[np.bool_]) -> "Rows[D]":
        rows, documents = np.repeat(stays, self.sizes), [*compress(self.documents, stays)]
        return Rows(documents, self.sizes[stays], self.counts[rows], self.vectors[rows])

    def joined(self, other: "Rows[D]") -> "Rows[D]":
        return Rows(
            [*self.documents, *other.documents],
            np.concatenate([self.sizes, other.sizes]),
            sparse.vstack([self.counts, other.counts]),
            np.vstack([self.vectors, other.vectors]),
        )

    def extended(self, entries: Sequence[Entry[D]]) -> "Rows[D]":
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


class Segment(Generic[D]):
    """Immutable."""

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
        dense = queries.vectors @ self._wholes.T
        if self._wholes is not self.rows.vectors:
            passages = queries.vectors @ self.rows.vectors.T
            dense = (dense + np.maximum.reduceat(passages, self._bounds[:-1], axis=1)) / 2
        both_read = np.outer(readable(queries.vectors), self._readable)
        lexical = only_columns(queries.terms, self._known) @ self._postings
        return _blend(lexical.toarray(), dense, both_read)

    def nearest(self, queries: Queries, count: int) -> Nearest:
        scores = self.similarities(queries)
        top = best(scores, count)
        return Nearest(top, np.take_along_axis(scores, top, axis=1), scores.sum(axis=1))

    def passage_similarities(self, queries: Queries, query: int, document: int) -> Scores:
        ours = slice(*self._bounds[document : document + 2])
        vector = queries.vectors[query]
        lexical = self.weights.of(self.rows.counts[ours]).multiply(queries.terms[query]).sum(1).A1
        dense = self.rows.vectors[ours] @ vector
        return _blend(lexical, dense, vector.any() & self._readable[document])


class LargeSegment(Segment[D]):
    """Of documents with one passage each. `nearest` scores only a shortlist of them."""

    def __init__(self, rows: Rows[D], weights: TermWeights) -> None:
        super().__init__(rows, weights)
        self._terms = self._postings.T.tocsr()
        self._shortlist = Shortlist(rows.vectors, self._terms)
        drawn = np.random.default_rng(0).permutation(len(self)) < SAMPLE
        self._sample = Segment(rows.only(drawn), weights)

    def nearest(self, queries: Queries, count: int) -> Nearest:
        terms = only_columns(queries.terms, self._known)
        listed = np.sort([*self._shortlist.of(terms, queries.vectors)])
        asked = terms[np.repeat(np.arange(len(listed)), listed.shape[1])]
        lexical = self._terms[listed.ravel()].multiply(asked).sum(axis=1).A1.reshape(listed.shape)
        pairs = zip(listed, queries.vectors, strict=True)
        dense = np.array([self._wholes[documents] @ vector for documents, vector in pairs])
        scores = _blend(lexical, dense, readable(queries.vectors)[:, None] & self._readable[listed])
        top = best(scores, count)
        return Nearest(
            np.take_along_axis(listed, top, axis=1),
            np.take_along_axis(scores, top, axis=1),
            self._sample.similarities(queries).mean(axis=1) * len(self),
        )


def segment_of(rows: Rows[D], weights: TermWeights) -> Segment[D]:
    is_large = MANY <= len(rows.documents) == len(rows.vectors)
    return LargeSegment(rows, weights) if is_large else Segment(rows, weights)


def _blend(lexical: Scores, dense: Scores, both_read: NDArray[np.bool_] | np.bool_) -> Scores:
    """Overwrites `dense`, because a new matrix of that size costs more than the sums."""
    dense *= (1 - LEXICAL_WEIGHT) / LEXICAL_WEIGHT
    dense += lexical
    dense *= LEXICAL_WEIGHT
    np.sqrt(lexical, out=dense, where=~both_read)
    return dense.clip(0, 1, out=dense)
