"""TF-IDF for hashed term counts."""

import numpy as np
from scipy import sparse


class TermWeights:
    """BM25's inverse document frequency, which gives a term that is everywhere almost nothing."""

    def __init__(self, counts: sparse.csr_matrix) -> None:
        documents, terms = counts.shape
        frequency = np.bincount(counts.indices, minlength=terms)
        self._idf = np.log1p((documents - frequency + 0.5) / (frequency + 0.5), dtype=np.float32)

    def of(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        """Each row has unit length. Terms that no document had count as the rarest."""
        weights = (1 + np.log(counts.data)) * self._idf[counts.indices]
        return unit_rows(sparse.csr_matrix((weights, counts.indices, counts.indptr), counts.shape))


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Scales in place. Unlike scikit-learn's, it takes a matrix with no rows."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
    return matrix
