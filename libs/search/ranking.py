"""Picks the highest of many scores."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]
Positions = NDArray[np.intp]


def best(scores: NDArray[np.floating], count: int) -> Positions:
    """For each row, the positions of its highest scores: the highest first, then the earliest."""
    top = np.array([np.sort(some_best(row, count)) for row in scores], np.intp)
    order = np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1, kind="stable")
    return np.take_along_axis(top, order, axis=1)


def some_best(scores: NDArray[np.floating], count: int) -> Positions:
    """The positions of the highest in one row, in any order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]
