"""Tries models on examples, and on whole labels, that they have not learnt from."""

from typing import NamedTuple

import numpy as np

from deskhand_intent.features import Features
from deskhand_intent.linear import Labels
from deskhand_intent.model import IntentModel, Signals
from deskhand_intent.neighbours import neighbourhood

FOLDS = 5
ENOUGH_HELD_OUT = 1_000
MAX_FOLD_ROWS = 3_000
UNKNOWN = -1


class HeldOutResult(NamedTuple):
    """The signals and the true labels of held-out rows."""

    rows: Labels
    signals: Signals
    truth: Labels
    """UNKNOWN where the model had no example of the label, or the example was scrambled."""


def hold_out(features: Features, labels: Labels, tickets: int) -> HeldOutResult | None:
    """Cross-validate on the first `tickets` rows. Return None if there are too few to spare any."""
    folds, width = _folds(labels[:tickets]), int(labels.max()) + 1
    folds = np.pad(folds, (0, len(labels) - tickets), constant_values=-1)
    trials: list[HeldOutResult] = []
    for fold in np.unique(folds[folds >= 0]) if width > 1 else ():
        withheld = labels % FOLDS == FOLDS - 1 - fold
        learnt = (folds != fold) & ~withheld
        rows = np.flatnonzero(folds == fold)
        rows = rows[:: 1 + len(rows) // MAX_FOLD_ROWS]
        rest, few = features.rows(learnt), rows[::FOLDS]
        model = IntentModel.learn(rest, labels[learnt], width)
        for origin, judged, truth in (
            (rows, features.rows(rows), np.where(withheld, UNKNOWN, labels)[rows]),
            (few, _scrambled(features.rows(few)), np.full(len(few), UNKNOWN)),
        ):
            neighbours = neighbourhood(judged.points, rest.points, labels[learnt], width)
            trials.append(HeldOutResult(origin, model.signals(judged, neighbours), truth))
        if sum(len(trial.rows) for trial in trials) >= ENOUGH_HELD_OUT:
            break
    if not trials:
        return None
    all_rows, all_signals, truths = zip(*trials, strict=True)
    stacked = Signals(*map(np.vstack, zip(*all_signals, strict=True)))
    return HeldOutResult(np.concatenate(all_rows), stacked, np.concatenate(truths))


def _scrambled(features: Features) -> Features:
    """Return stand-ins for off-topic texts: no known word, and a vector that points elsewhere."""
    wording, vectors, points = features
    return Features(wording * 0, np.roll(vectors, 1, axis=1), np.roll(points, 1, axis=1))


def _folds(labels: Labels) -> Labels:
    """Return each example's fold, spreading each label evenly. A label's only example gets -1."""
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), labels))
    folds = np.empty_like(labels)
    folds[order] = np.arange(len(labels)) % FOLDS
    folds[np.bincount(labels)[labels] == 1] = -1
    return folds
