"""Scores every document against a batch of queries, by their words and by their meaning.

A similarity runs from 0 to 1, whatever the size of the collection:

    0.3 x cosine with the best passage + 0.3 x cosine with the whole + 0.4 x TF-IDF cosine

Where the model cannot read the query or the document, it is the square root of the TF-IDF cosine,
which spans about the same range.
"""

from collections.abc import Sequence
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from deskhand.contracts.documents import Document
from deskhand.language.terms import search_terms
from deskhand.search.embedder import Vectors, readable
from deskhand.search.entries import Entry
from deskhand.search.weights import TermWeights

D = TypeVar("D", bound=Document)
Scores = NDArray[np.float32]

LEXICAL_WEIGHT = 0.4
TERMS = 2**20

# Hashing needs no vocabulary, so a change leaves the other documents' counts as they are.
_COUNTER = HashingVectorizer(
    analyzer=search_terms, n_features=TERMS, alternate_sign=False, norm=None, dtype=np.float32
)


class Queries(NamedTuple):
    terms: sparse.csr_matrix
    vectors: Vectors


class Index(Generic[D]):
    """Immutable. It has a row of counts and a vector for each passage, in document order."""

    def __init__(
        self,
        documents: Sequence[D],
        sizes: NDArray[np.intp],
        counts: sparse.csr_matrix,
        vectors: Vectors,
    ) -> None:
        self.documents = documents
        self._sizes, self._counts, self._vectors = sizes, counts, vectors
        self._bounds = np.concatenate([[0], np.cumsum(sizes)])
        passages = np.arange(len(vectors))
        members = sparse.csr_matrix(
            (np.ones(len(passages), np.float32), passages, self._bounds),
            shape=(len(documents), len(passages)),
        )
        totals = members @ counts
        self._weights = TermWeights(totals)
        self._postings = self._weights.of(totals).T.tocsr()
        self._wholes = vectors if len(passages) == len(documents) else _unit(members @ vectors)
        self._readable = readable(self._wholes)

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        counts = sparse.csr_matrix((0, TERMS), dtype=np.float32)
        return cls([], np.zeros(0, np.intp), counts, np.zeros((0, dimensions), np.float32))

    def updated(self, gone: set[str], entries: Sequence[Entry[D]]) -> "Index[D]":
        stays = np.array([document.id not in gone for document in self.documents], bool)
        rows = np.repeat(stays, self._sizes)
        texts = [text for entry in entries for text in entry.texts]
        return Index(
            [*(d for d in self.documents if d.id not in gone), *(e.document for e in entries)],
            np.array([*self._sizes[stays], *(len(entry.texts) for entry in entries)], np.intp),
            sparse.vstack([self._counts[rows], *([_COUNTER.transform(texts)] if texts else [])]),
            np.vstack([self._vectors[rows], *(entry.vectors for entry in entries)]),
        )

    def queries(self, texts: Sequence[str], vectors: Vectors) -> Queries:
        return Queries(self._weights.of(_COUNTER.transform(texts)), vectors)

    def similarities(self, queries: Queries) -> Scores:
        """A row per query and a column per document."""
        dense = queries.vectors @ self._wholes.T
        if self._wholes is not self._vectors:
            passages = queries.vectors @ self._vectors.T
            dense = (dense + np.maximum.reduceat(passages, self._bounds[:-1], axis=1)) / 2
        both_read = np.outer(readable(queries.vectors), self._readable)
        return _blend((queries.terms @ self._postings).toarray(), dense, both_read)

    def passage_similarities(self, queries: Queries, query: int, document: int) -> Scores:
        """Of one query with each passage of one document."""
        rows = slice(*self._bounds[document : document + 2])
        lexical = self._weights.of(self._counts[rows]).multiply(queries.terms[query]).sum(axis=1).A1
        vector = queries.vectors[query]
        return _blend(
            lexical, self._vectors[rows] @ vector, vector.any() & self._readable[document]
        )


def best(scores: NDArray[np.floating], count: int) -> list[int]:
    """The positions of the highest scores, the highest first."""
    top = np.argpartition(-scores, count)[:count] if len(scores) > count else range(len(scores))
    return sorted(map(int, top), key=lambda position: (-scores[position], position))


def _blend(lexical: Scores, dense: Scores, both_read: NDArray[np.bool_] | np.bool_) -> Scores:
    hybrid = LEXICAL_WEIGHT * lexical + (1 - LEXICAL_WEIGHT) * dense
    return np.where(both_read, hybrid, np.sqrt(lexical)).clip(0, 1)


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit
