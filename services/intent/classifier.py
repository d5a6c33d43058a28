"""An intent for each inquiry, or "none of these", with a calibrated confidence."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from deskhand.contracts.facts import Intent
from deskhand.search.embedder import Vectors, readable
from deskhand.services.intent.calibration import WITH_VECTORS, WORDS_ALONE
from deskhand.services.intent.features import Wording
from deskhand.services.intent.model import Labels, Model, Signals

UNTRAINED = Intent(label=None, confidence=0)

FOLDS = 5
ENOUGH_HELD_OUT = 1_000


class Classifier:
    def __init__(self, texts: Sequence[str], vectors: Vectors, intents: Sequence[str]) -> None:
        """Learn from at least one example. This blocks."""
        self._names, labels = np.unique(intents, return_inverse=True)
        examples = np.bincount(labels)
        self._ceilings = examples / (examples + 1)  # a few examples cannot justify certainty
        self._wording = Wording()
        wording = self._wording.learn(texts)
        self._model = Model(wording, vectors, labels)

        # Texts that the embedding model can read, and the others, are calibrated apart.
        self._calibrations = {True: WITH_VECTORS, False: WORDS_ALONE}
        if len(self._names) > 1 and (held_out := _hold_out(wording, vectors, labels)):
            rows, signals = held_out
            for is_read, calibration in self._calibrations.items():
                ours = readable(vectors[rows]) == is_read
                ours_only = Signals(*(signal[ours] for signal in signals))
                self._calibrations[is_read] = calibration.fitted(ours_only, labels[rows][ours])

    def classify(self, texts: Sequence[str], vectors: Vectors) -> list[Intent]:
        signals = self._model.signals(self._wording.of(texts), vectors)
        verdicts = {key: value.judge(signals) for key, value in self._calibrations.items()}
        intents = []
        for row, is_read in enumerate(readable(vectors)):
            choice, chance, familiar = (column[row] for column in verdicts[bool(is_read)])
            label = str(self._names[choice]) if familiar >= 0.5 else None
            confidence = min(chance * familiar, self._ceilings[choice]) if label else 1 - familiar
            intents.append(Intent(label=label, confidence=round(float(confidence), 4)))
        return intents


def _hold_out(
    wording: sparse.csr_matrix, vectors: Vectors, labels: Labels
) -> tuple[Labels, Signals] | None:
    """Examples, and the signals for them from models that did not learn from them.

    Each intent's examples are dealt round the folds. One that has a single example keeps it.
    """
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), labels))
    folds = np.empty_like(labels)
    folds[order] = np.arange(len(labels)) % FOLDS
    folds[np.bincount(labels)[labels] == 1] = -1
    rows: list[int] = []
    signals = []
    for fold in np.unique(folds[folds >= 0]):
        out = folds == fold
        model = Model(wording[~out], vectors[~out], labels[~out])
        signals.append(model.signals(wording[out], vectors[out]))
        rows.extend(np.flatnonzero(out))
        if len(rows) >= ENOUGH_HELD_OUT:
            break
    if not rows:
        return None
    return np.array(rows), Signals(*map(np.vstack, zip(*signals, strict=True)))
