"""Turns inquiries into feature matrices."""

from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from deskhand.features.search.weights import TermWeights, only_columns
from deskhand.infra.embeddings.vectors import Vectors, readable, unit
from deskhand.language.terms import tokens

WORD_CHARACTERS = 2_000
NGRAM_CHARACTERS = 120
"""Character n-grams forgive typos, but are many. The opening says most, so only it gets them."""


class Features(NamedTuple):
    """The features of some texts, with a row for each."""

    wording: sparse.csr_matrix
    vectors: Vectors
    points: Vectors
    """The vector, or for a text that has none, its wording folded into as many dimensions."""

    def rows(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> Features:
        return Features(self.wording[chosen], self.vectors[chosen], self.points[chosen])


class TextFeatures(NamedTuple):
    """TF-IDF of words, pairs of words and character n-grams. A Chinese character is a word.

    Features that no example had are dropped only after normalising. So a text with few familiar
    words gets a short vector, and looks as unfamiliar as it is.
    """

    weights: Sequence[TermWeights]
    """For each of `_COUNTERS`."""
    seen: NDArray[np.integer]
    """The features that any example had, in order."""

    @classmethod
    def learn(cls, texts: Sequence[str], vectors: Vectors) -> tuple[Self, Features]:
        counts = _counts(texts)
        weights = [TermWeights.learn(part) for part in counts]
        weighted = _tf_idf(weights, counts)
        learnt = cls(weights, np.unique(weighted.indices))
        return learnt, learnt._features(weighted, vectors)

    def of(self, texts: Sequence[str], vectors: Vectors) -> Features:
        return self._features(_tf_idf(self.weights, _counts(texts)), vectors)

    def points(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        """Return the `points` of `of`, skipping the work for the texts that have a vector."""
        unread = ~readable(vectors)
        if not unread.any():
            return vectors
        points = vectors.copy()
        points[unread] = self.of([*compress(texts, unread)], vectors[unread]).points
        return points

    def _features(self, weighted: sparse.csr_matrix, vectors: Vectors) -> Features:
        return Features(only_columns(weighted, self.seen), vectors, _points(weighted, vectors))


def _counts(texts: Sequence[str]) -> list[sparse.csr_matrix]:
    return [counter.transform(texts) for counter in _COUNTERS]


def _tf_idf(
    weights: Sequence[TermWeights], counts: Sequence[sparse.csr_matrix]
) -> sparse.csr_matrix:
    parts = [ours.of(part) for ours, part in zip(weights, counts, strict=True)]
    return sparse.hstack(parts, format="csr") / len(parts) ** 0.5


def _points(wording: sparse.csr_matrix, vectors: Vectors) -> Vectors:
    """Return the vectors, with the folded wording for each text that has none.

    Columns are hashes, so folding them with alternating signs keeps cosines on average.
    """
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
    found = tokens(text[:WORD_CHARACTERS]) or [""]
    return found + [f"{first} {second}" for first, second in pairwise(found)]


def _opening(text: str) -> str:
    return text[:NGRAM_CHARACTERS].casefold()


_HASHING = {"alternate_sign": False, "norm": None, "dtype": np.float32}
_COUNTERS = (
    HashingVectorizer(analyzer=_words_and_pairs, **_HASHING),
    HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), preprocessor=_opening, **_HASHING),
)
