"""Finds the few documents, of very many, that are worth scoring."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2, vq

from deskhand.features.search.ranking import Positions, Scores, ranges, top_k_unordered
from deskhand.features.search.weights import TermCounts
from deskhand.infra.embeddings.vectors import Vectors, readable

DIMENSIONS = 96
LEARNT_FROM = 5
"""The directions and the clusters are learnt from one document in so many."""
FEW_POSTINGS = 100
SHORTEST = 32
STRIDE = 16

# These are multiples of the square root of the number of documents, which keeps the recall level.
CLUSTERS = 2
PROBED = 10
"""Documents that are compared with a query's vector, from the clusters closest to it."""
POSTINGS = 38
"""Times a term's weight in the query: how many of the documents that have it are looked at."""
POOL = 0.65
"""Documents that are taken for their words alone, to be judged by their meaning too."""
LENGTH = 0.3

warnings.filterwarnings("ignore", "One of the clusters is empty")  # where many texts are the same


class Shortlist:
    """An immutable approximate index, which knows the vectors by their main directions only."""

    def __init__(self, vectors: Vectors, terms: sparse.csr_matrix) -> None:
        """Each has a row per document."""
        self._root: float = len(vectors) ** 0.5
        self._length = max(SHORTEST, int(LENGTH * self._root))
        sample = vectors[::LEARNT_FROM]
        self._axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -DIMENSIONS:].copy()
        points, count = vectors @ self._axes, int(CLUSTERS * self._root)
        self._centres, _ = kmeans2(sample @ self._axes, count, minit="points", rng=0)
        # From here on, documents are in order of cluster. Those with no vector come last, in none.
        clusters = np.where(readable(vectors), vq(points, self._centres)[0], count)
        self._positions = np.argsort(clusters, kind="stable")
        self._bounds = np.searchsorted(clusters[self._positions], range(count + 1))
        self._sizes = np.diff(self._bounds)
        self._points = points[self._positions]
        self._postings = _heaviest_first(terms[self._positions].T.tocsr())

    def spread(self, count: int) -> Positions:
        """Return a sample of the documents, in order, in which each cluster has its share."""
        places = np.linspace(0, len(self._points) - 1, count, dtype=np.int64)
        return np.sort(self._positions[places])

    def of(self, terms: Sequence[TermCounts], vectors: Vectors) -> Iterator[Positions]:
        """Yield the same number of documents for each query, even for one that matches none."""
        points = vectors @ self._axes
        closest = np.argsort(-points @ self._centres.T, axis=1)
        for point, clusters, ours in zip(points, closest, terms, strict=True):
            lexical = self._lexical(ours)
            pooled = np.zeros(len(lexical), bool)
            pooled[: self._length] = pooled[_approximate_best(lexical, POOL * self._root)] = True
            if point.any():
                pooled[self._probe(point, clusters, lexical)] = True
            (pool,) = pooled.nonzero()
            rough = lexical[pool] + self._points.take(pool, axis=0) @ point
            yield self._positions[pool[top_k_unordered(rough, self._length)]]

    def _lexical(self, query: TermCounts) -> Scores:
        """Return the part of each document's cosine that comes from the heaviest postings."""
        cosines, postings = np.zeros(len(self._points), np.float32), self._postings
        starts = postings.indptr[query.columns]
        wanted = FEW_POSTINGS + (POSTINGS * self._root * query.weights).astype(int)
        sizes = np.minimum(postings.indptr[query.columns + 1] - starts, wanted)
        if spans := [*map(slice, starts.tolist(), (starts + sizes).tolist(), strict=False)]:
            documents = np.concatenate([postings.indices[span] for span in spans], dtype=np.intp)
            theirs = np.concatenate([postings.data[span] for span in spans])
            np.add.at(cosines, documents, theirs * query.weights.repeat(sizes))
        return cosines

    def _probe(self, point: Vectors, clusters: Positions, lexical: Scores) -> Positions:
        enough = clusters[: self._sizes[clusters].cumsum().searchsorted(PROBED * self._root) + 1]
        starts, sizes = self._bounds[enough], self._sizes[enough]
        spans = map(slice, starts.tolist(), (starts + sizes).tolist(), strict=False)
        dense = np.concatenate([self._points[span].dot(point) for span in spans])
        probed = ranges(starts, sizes)
        return probed[top_k_unordered(dense + lexical[probed], self._length)]


def _approximate_best(cosines: Scores, count: float) -> Positions:
    """Return roughly the `count` highest. A sample sets the bar, which is quicker than ranking."""
    lowest = np.sort(cosines[::STRIDE])[int(-count // STRIDE)]
    (found,) = (cosines >= max(lowest, 1e-6)).nonzero()
    return found[top_k_unordered(cosines[found], int(2 * count))]


def _heaviest_first(postings: sparse.csr_matrix) -> sparse.csr_matrix:
    """Sort each term's documents in place. Short lists are always read whole, and are left."""
    for term in np.flatnonzero(np.diff(postings.indptr) > FEW_POSTINGS):
        span = slice(*postings.indptr[term : term + 2])
        order = np.argsort(-postings.data[span])
        for part in (postings.data, postings.indices):
            part[span] = part[span][order]
    return postings
