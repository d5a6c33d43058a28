"""Picks the highest of many scores."""

import numpy as np
from numpy.typing import NDArray

type Scores = NDArray[np.float32]
type Positions = NDArray[np.intp]


def top_k_per_row(scores: NDArray[np.floating], count: int) -> Positions:
    """Return the positions of the highest scores in each row, ordered as by `top_k`."""
    return np.array([top_k(row, count) for row in scores], np.intp)


def top_k(scores: NDArray[np.floating], count: int) -> Positions:
    """Return the positions of the highest scores in one row: highest first, then earliest."""
    top = top_k_unordered(scores, count)
    return top[np.lexsort((top, -scores[top]))]


def ranges(starts: Positions, lengths: Positions) -> Positions:
    """Return the positions in each range, one range after another."""
    shifts: Positions = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return shifts + np.arange(len(shifts))


def top_k_unordered(scores: NDArray[np.floating], count: int) -> Positions:
    """Return the positions of the highest scores in one row, in any order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return scores.argpartition(-count)[-count:]
