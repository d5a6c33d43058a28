"""Rows of unit length, where a row of zeros stands for a text that the model cannot read."""

import numpy as np
from numpy.typing import NDArray

type Vectors = NDArray[np.float32]


def unit(vectors: Vectors) -> Vectors:
    """Scale each row to length 1."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return scaled


def readable(vectors: Vectors) -> NDArray[np.bool_]:
    """Return, for each row, whether it is not all zeros."""
    return np.asarray(vectors.any(axis=1))
