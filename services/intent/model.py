"""Two linear models, one on wording and one on meaning, and what they say about each intent."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from deskhand.search.embedder import Vectors, readable

Labels = NDArray[np.intp]

warnings.filterwarnings("ignore", category=ConvergenceWarning)  # passes are capped on purpose
warnings.filterwarnings("ignore", "The number of unique classes")  # one example each is allowed


class Signals(NamedTuple):
    """Each has a row per inquiry and a column per intent."""

    wording: Vectors
    """The margin of that intent against all others. It is about zero for a text like no example."""
    meaning: Vectors
    nearest: Vectors
    """The cosine with the closest example of that intent."""


class Model:
    def __init__(self, wording: sparse.csr_matrix, vectors: Vectors, labels: Labels) -> None:
        """`labels` must have every number from zero to its highest."""
        # An empty example with a label of its own. It makes a text that is like nothing score
        # low for every intent, and lets a single intent be learnt.
        targets = np.append(labels, -1)
        no_words = sparse.csr_matrix((1, wording.shape[1]), dtype=np.float32)
        self._wording = _fit(sparse.vstack([wording, no_words]), targets)
        self._meaning = _fit(np.vstack([vectors, np.zeros_like(vectors[:1])]), targets)
        order = np.argsort(labels, kind="stable")
        self._examples = vectors[order]
        self._starts = np.searchsorted(labels[order], np.arange(labels.max() + 1))

    def signals(self, wording: sparse.csr_matrix, vectors: Vectors) -> Signals:
        return Signals(
            wording @ self._wording.weights + self._wording.bias,
            (vectors @ self._meaning.weights + self._meaning.bias) * readable(vectors)[:, None],
            np.maximum.reduceat(vectors @ self._examples.T, self._starts, axis=1),
        )


class _Linear(NamedTuple):
    weights: Vectors
    bias: Vectors


def _fit(features: sparse.csr_matrix | Vectors, targets: Labels) -> _Linear:
    svm = LinearSVC(dual=True, tol=0.1, max_iter=30, random_state=0).fit(features, targets)
    real = slice(1 - len(svm.classes_), None)
    weights = np.ascontiguousarray(svm.coef_[real].T, np.float32)
    bias = svm.intercept_[real].astype(np.float32)
    return _Linear(weights, bias - bias.mean())
