"""TF-IDF for hashed term counts."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deskhand.features.search.ranking import Positions, Scores, ranges


class TermCounts(NamedTuple):
    """One row of a sparse matrix."""

    columns: NDArray[np.int32]
    weights: NDArray[np.float32]


class TermWeights(NamedTuple):
    """BM25's inverse document frequency, which gives a term that is everywhere almost nothing."""

    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, counts: sparse.csr_matrix) -> Self:
        documents, terms = counts.shape
        frequency = np.arange(documents + 1)
        idf = np.log1p((documents - frequency + 0.5) / (frequency + 0.5), dtype=np.float32)
        return cls(idf[np.bincount(counts.indices, minlength=terms)])

    def of(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        """Return TF-IDF rows of unit length. Terms that no document had count as the rarest."""
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return unit_rows(sparse.csr_matrix((weights, counts.indices, counts.indptr), counts.shape))


def only_columns(matrix: sparse.csr_matrix, kept: NDArray[np.integer]) -> sparse.csr_matrix:
    """Return the matrix with only the `kept` columns, which must be in order.

    Unlike SciPy's indexing, this costs nothing for the columns left out.
    """
    shape = (matrix.shape[0], len(kept))
    if not len(kept):
        return sparse.csr_matrix(shape, dtype=matrix.dtype)
    columns = np.searchsorted(kept, matrix.indices).clip(max=len(kept) - 1)
    found = kept[columns] == matrix.indices
    bounds = np.concatenate([[0], np.cumsum(found)])[matrix.indptr]
    return sparse.csr_matrix((matrix.data[found], columns[found], bounds), shape)


def row_of(matrix: sparse.csr_matrix, row: int) -> TermCounts:
    cells = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return TermCounts(matrix.indices[cells], matrix.data[cells])


def row_products(matrix: sparse.csr_matrix, rows: Positions, query: TermCounts) -> Scores:
    """Return `matrix[rows] @ query`. SciPy takes longer to pick out so few rows than this takes."""
    vector = np.zeros(matrix.shape[1], np.float32)
    vector[query.columns] = query.weights
    starts = matrix.indptr[rows]
    sizes = matrix.indptr[rows + 1] - starts
    cells = ranges(starts, sizes)
    # The zero at the end is for empty rows, where `reduceat` takes the next cell.
    products = np.append(
        vector.take(matrix.indices.take(cells)) * matrix.data.take(cells), np.float32(0)
    )
    sums: Scores = np.add.reduceat(products, sizes.cumsum() - sizes)
    sums[sizes == 0] = 0
    return sums


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Scale the rows to unit length, in place. Unlike scikit-learn's, it takes an empty matrix."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
    return matrix
