"""Finds the few documents, of very many, that are worth scoring."""

import warnings
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.vq import kmeans2, vq

from deskhand.search.ranking import Positions, Scores, some_best
from deskhand.search.vectors import Vectors, readable

DIMENSIONS = 96
CLUSTER_SIZE = 256
LEARNT_FROM = 5
"""The directions and the clusters are learnt from one document in so many."""
PROBED = 4_000
"""Documents that are compared with a query's vector, from the clusters closest to it."""
POSTINGS = 12_000
"""Times a term's weight in the query: how many of the documents that have it are looked at."""
FEW_POSTINGS = 100
POOL = 200
"""Documents that are taken for their words alone, to be judged by their meaning too."""
STRIDE = 16
LENGTH = 100

warnings.filterwarnings("ignore", "One of the clusters is empty")  # where many texts are the same


class Shortlist:
    """Immutable. It knows the vectors by their main directions only."""

    def __init__(self, vectors: Vectors, terms: sparse.csr_matrix) -> None:
        """Each has a row per document."""
        sample = vectors[::LEARNT_FROM]
        self._axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -DIMENSIONS:].copy()
        points, count = vectors @ self._axes, 1 + len(vectors) // CLUSTER_SIZE
        self._centres, _ = kmeans2(sample @ self._axes, count, minit="points", rng=0)
        # From here on, documents are in order of cluster. Those with no vector come last, in none.
        clusters = np.where(readable(vectors), vq(points, self._centres)[0], count)
        self._positions = np.argsort(clusters, kind="stable")
        self._bounds = np.searchsorted(clusters[self._positions], range(count + 1))
        self._points = points[self._positions]
        self._postings = _heaviest_first(terms[self._positions].T.tocsr())

    def of(self, terms: sparse.csr_matrix, vectors: Vectors) -> Iterator[Positions]:
        """For each query, LENGTH documents, even if it matches none."""
        points = vectors @ self._axes
        closest = np.argsort(-points @ self._centres.T, axis=1)
        for point, clusters, span in zip(points, closest, pairwise(terms.indptr), strict=True):
            lexical = self._lexical(terms.indices[slice(*span)], terms.data[slice(*span)])
            pooled = np.zeros(len(lexical), bool)
            pooled[:LENGTH] = pooled[_about_the_best(lexical)] = True
            if point.any():
                pooled[self._probe(point, clusters, lexical)] = True
            pool = np.flatnonzero(pooled)
            rough = lexical[pool] + self._points[pool] @ point
            yield self._positions[pool[some_best(rough, LENGTH)]]

    def _lexical(self, terms: NDArray[np.int32], weights: Scores) -> Scores:
        """For every document, the part of its cosine that comes from the heaviest postings."""
        cosines, postings = np.zeros(len(self._points), np.float32), self._postings
        if len(terms):
            starts, wanted = postings.indptr[terms], FEW_POSTINGS + (POSTINGS * weights).astype(int)
            ends = np.minimum(postings.indptr[terms + 1], starts + wanted)
            spans = [*map(slice, starts.tolist(), ends.tolist())]
            documents = np.concatenate([postings.indices[span] for span in spans], dtype=np.intp)
            theirs = np.concatenate([postings.data[span] for span in spans])
            np.add.at(cosines, documents, theirs * np.repeat(weights, ends - starts))
        return cosines

    def _probe(self, point: Vectors, clusters: Positions, lexical: Scores) -> Positions:
        starts, ends = self._bounds[clusters], self._bounds[clusters + 1]
        enough = np.searchsorted(np.cumsum(ends - starts), PROBED) + 1
        spans = list(zip(starts[:enough].tolist(), ends[:enough].tolist(), strict=True))
        probed = np.concatenate([np.arange(start, end) for start, end in spans])
        dense = np.concatenate([self._points[start:end] @ point for start, end in spans])
        return probed[some_best(dense + lexical[probed], LENGTH)]


def _about_the_best(cosines: Scores) -> Positions:
    """About POOL of them. A sample tells how high they are, which is quicker than ranking all."""
    lowest = np.sort(cosines[::STRIDE])[-POOL // STRIDE]
    found = np.flatnonzero(cosines >= max(lowest, 1e-6))
    return found[some_best(cosines[found], 2 * POOL)]


def _heaviest_first(postings: sparse.csr_matrix) -> sparse.csr_matrix:
    """Sorts each term's documents in place. Short lists are always read whole, and are left."""
    for term in np.flatnonzero(np.diff(postings.indptr) > FEW_POSTINGS):
        span = slice(*postings.indptr[term : term + 2])
        order = np.argsort(-postings.data[span])
        for part in (postings.data, postings.indices):
            part[span] = part[span][order]
    return postings
