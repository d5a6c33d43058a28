"""Scores labels by their nearest examples. They need no fitting, so a new one counts at once."""

import math
from typing import NamedTuple

import numpy as np

from deskhand.features.search.ranking import top_k_per_row
from deskhand.infra.embeddings.vectors import Vectors
from deskhand_intent.linear import Labels

NEIGHBOURS = 48
SHARPNESS = 3
NOISE = 0.05


class Neighbourhood(NamedTuple):
    """The scores from the nearest examples, each with a row per inquiry."""

    nearest: Vectors
    """For each label, the cosine with its closest example."""
    local: Vectors
    """For each label, a kernel ridge regression on the closest examples of all: near 1 among
    examples that agree, and near 0 far from any."""
    closest: Labels
    """For each label, the position of its closest example."""


def neighbourhood(points: Vectors, examples: Vectors, labels: Labels, width: int) -> Neighbourhood:
    """Score each point for each of `width` labels. One that has no example gets zeros."""
    cosines, rows = points @ examples.T, np.arange(len(points))
    nearest, local = np.zeros((2, len(points), width), np.float32)
    closest = np.zeros((len(points), width), np.intp)
    present, first = _closest_of_each(cosines, labels)
    closest[:, present], nearest[:, present] = first, cosines[rows[:, None], first]
    near = top_k_per_row(cosines, NEIGHBOURS)
    among = _kernel(np.array([ours @ ours.T for ours in map(examples.__getitem__, near)]))
    towards = _kernel(np.take_along_axis(cosines, near, axis=1))
    weights = np.linalg.solve(among + NOISE * np.eye(near.shape[1]), towards[..., None])
    np.add.at(local, (rows[:, None], labels[near]), weights[..., 0].astype(np.float32))
    return Neighbourhood(nearest, local, closest)


def _closest_of_each(cosines: Vectors, labels: Labels) -> tuple[Labels, Labels]:
    """Return the labels that have examples, and for each row its closest example of each."""
    order = labels.astype(np.uint16).argsort(kind="stable")  # 16 bits get a radix sort
    sizes = np.bincount(labels)
    present = np.flatnonzero(sizes)
    starts, grouped = (sizes.cumsum() - sizes)[present], cosines.take(order, axis=1)
    highest = np.maximum.reduceat(grouped, starts, axis=1)
    cells = np.flatnonzero(grouped == highest.repeat(sizes[present], axis=1))
    first = cells[cells.searchsorted(np.arange(len(cosines))[:, None] * len(labels) + starts)]
    return present, order[first % len(labels)]


def _kernel(cosines: Vectors) -> Vectors:
    """Return a similarity that is 1 for the same text, and 0 for an unrelated one."""
    likeness: Vectors = np.expm1(SHARPNESS * cosines)
    likeness /= math.expm1(SHARPNESS)
    return likeness
