"""Inquiries as numbers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from deskhand.language.terms import tokens
from deskhand.search.vectors import Vectors, readable, unit
from deskhand.search.weights import TermWeights

WORDS_FROM = 2_000
SPELLING_FROM = 120
"""Character n-grams forgive typos, but are many. The opening says most, so only it gets them."""


class Features(NamedTuple):
    """Each has a row per text."""

    wording: sparse.csr_matrix
    vectors: Vectors
    points: Vectors
    """The vector, or for a text that has none, its wording folded into as many dimensions."""

    def rows(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Features":
        return Features(self.wording[chosen], self.vectors[chosen], self.points[chosen])


class Wording:
    """TF-IDF of words, pairs of words and character n-grams. A Chinese character is a word.

    Features that no example had are dropped only after normalising. So a text with few familiar
    words gets a short vector, and looks as unfamiliar as it is.
    """

    def __init__(self) -> None:
        hashing = {"alternate_sign": False, "norm": None, "dtype": np.float32}
        self._counters = (
            HashingVectorizer(analyzer=_words_and_pairs, **hashing),
            HashingVectorizer(
                analyzer="char_wb", ngram_range=(2, 5), preprocessor=_opening, **hashing
            ),
        )

    def learn(self, texts: Sequence[str], vectors: Vectors) -> Features:
        counts = [counter.transform(texts) for counter in self._counters]
        self._weights = [TermWeights(part) for part in counts]
        wording = self._weigh(counts)
        self._seen = np.unique(wording.indices)
        return Features(self._only_seen(wording), vectors, _points(wording, vectors))

    def of(self, texts: Sequence[str], vectors: Vectors) -> Features:
        wording = self._weigh([counter.transform(texts) for counter in self._counters])
        return Features(self._only_seen(wording), vectors, _points(wording, vectors))

    def _weigh(self, counts: Sequence[sparse.csr_matrix]) -> sparse.csr_matrix:
        parts = [weights.of(part) for weights, part in zip(self._weights, counts, strict=True)]
        return sparse.hstack(parts, format="csr") / len(parts) ** 0.5

    def _only_seen(self, features: sparse.csr_matrix) -> sparse.csr_matrix:
        columns = np.searchsorted(self._seen, features.indices).clip(max=len(self._seen) - 1)
        values = features.data * (self._seen[columns] == features.indices)
        shape = (features.shape[0], len(self._seen))
        return sparse.csr_matrix((values, columns, features.indptr), shape)


def _points(wording: sparse.csr_matrix, vectors: Vectors) -> Vectors:
    """Columns are hashes, so folding them with alternating signs keeps cosines on average."""
    unread = ~readable(vectors)
    if not unread.any():
        return vectors
    ours, points = wording[unread], vectors.copy()
    turn, column = np.divmod(ours.indices, vectors.shape[1])
    signed = np.where(turn % 2, ours.data, -ours.data)
    folded = sparse.csr_matrix((signed, column, ours.indptr), points[unread].shape)
    points[unread] = unit(folded.toarray())
    return points


def _words_and_pairs(text: str) -> list[str]:
    found = tokens(text[:WORDS_FROM]) or [""]
    return found + [f"{first} {second}" for first, second in pairwise(found)]


def _opening(text: str) -> str:
    return text[:SPELLING_FROM].casefold()
