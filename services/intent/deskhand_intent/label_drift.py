"""Estimates which labels have lately become commoner or rarer, as when categories change."""

import numpy as np

from deskhand_intent.calibration import Numbers
from deskhand_intent.linear import Labels

HALF_LIFE = 0.15
"""As a share of all the examples."""
SMOOTHING = 20
GROUPED = 0.25
"""If neighbouring examples share a label this much more often than by chance, they were sorted by
label, and their order says nothing about time."""


def trend(labels: Labels) -> Numbers:
    """Return the log of each label's recent share over its whole share.

    `labels` are oldest first.
    """
    counts = np.bincount(labels)
    repeats = np.count_nonzero(np.diff(labels) == 0) / len(labels)
    if repeats > GROUPED + np.square(counts / len(labels)).sum():
        return np.zeros(len(counts))
    weights = 0.5 ** (np.linspace(1, 0, len(labels)) / HALF_LIFE)
    recent = np.bincount(labels, weights / weights.mean())
    logs: Numbers = np.log((recent + SMOOTHING) / (counts + SMOOTHING))
    return logs
