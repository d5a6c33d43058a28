"""A linear SVM for each label against all the others."""

import warnings
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from deskhand.features.search.weights import only_columns
from deskhand.infra.embeddings.vectors import Vectors

type Labels = NDArray[np.intp]

warnings.filterwarnings("ignore", category=ConvergenceWarning)  # passes are capped on purpose
warnings.filterwarnings("ignore", "The number of unique classes")  # one example each is allowed


class LinearSvm(NamedTuple):
    """The weights and biases of one-against-the-rest SVMs."""

    weights: Vectors
    bias: Vectors

    @classmethod
    def learn(cls, features: sparse.csr_matrix | Vectors, labels: Labels, width: int) -> Self:
        """Fit the SVMs for `width` labels. One that has no example gets margins of zero."""
        # An empty example with a label of its own. It makes a text that is like nothing score
        # low for every label, and lets a single one be learnt.
        nothing = sparse.csr_matrix((1, features.shape[1]), dtype=np.float32)
        closeness = float(np.clip(3_000 / len(labels), 1, 3))  # few are fitted more closely
        svm = LinearSVC(C=closeness, dual=True, tol=0.1, max_iter=30, random_state=0)
        svm.fit(sparse.vstack([sparse.csr_matrix(features), nothing]), np.append(labels, -1))
        real = slice(1 - len(svm.classes_), None)
        weights = np.zeros((features.shape[1], width), np.float32)
        bias = np.zeros(width, np.float32)
        weights[:, svm.classes_[real]] = svm.coef_[real].T
        bias[svm.classes_[real]] = svm.intercept_[real] - svm.intercept_[real].mean()
        return cls(weights, bias)

    def margins(self, features: sparse.csr_matrix | Vectors) -> Vectors:
        """Return the margins, with a column for each label.

        They are about zero for a text that is like no example.
        """
        weights = self.weights
        if isinstance(features, sparse.csr_matrix):  # or SciPy copies all of them into float64
            used = np.unique(features.indices)
            features, weights = only_columns(features, used), weights[used]
        margins: Vectors = features @ weights + self.bias
        return margins
