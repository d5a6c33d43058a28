"""The slow part of learning: the linear models, and how far to trust each signal."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import structlog
from numpy.typing import NDArray

from deskhand.contracts.documents import PastTicket
from deskhand.search.entries import Entry
from deskhand.search.vectors import Vectors, readable
from deskhand.services.intent.calibration import WITH_VECTORS, WORDS_ALONE
from deskhand.services.intent.features import Features, Wording
from deskhand.services.intent.linear import Labels
from deskhand.services.intent.model import Model, Signals
from deskhand.services.intent.neighbours import neighbourhood

Example = Entry[PastTicket]

MAX_INTENTS = 500
"""Time and memory grow with intents times examples. More usually means a column of free text."""
FOLDS = 5
ENOUGH_HELD_OUT = 1_000
MOST_HELD_OUT = 3_000

log = structlog.get_logger()


def is_example(ticket: PastTicket) -> bool:
    """One with no intent is an example of "none of these", whose label is None."""
    return bool(ticket.intent) or ticket.out_of_scope


class Fit:
    """Immutable."""

    def __init__(self, examples: Mapping[str, Example]) -> None:
        """Learn from at least one example. This blocks."""
        self.source = examples
        ordered = [examples[key] for key in sorted(examples)]  # so that replicas learn alike
        self.counts = counts = Counter(example.document.intent for example in ordered)
        if len(counts) > MAX_INTENTS:
            log.warning(
                "only the commonest intents are learnt", found=len(counts), limit=MAX_INTENTS
            )
        self.columns = {name: n for n, (name, _) in enumerate(counts.most_common(MAX_INTENTS))}
        self.examples = [e for e in ordered if e.document.intent in self.columns]
        labels = np.array([self.columns[example.document.intent] for example in self.examples])
        self.wording = Wording()
        features = self.wording.learn(*texts_and_vectors(self.examples))
        self.points = features.points
        self.model = Model(features, labels)

        # Texts that the embedding model can read, and the others, are calibrated apart.
        self.calibrations = {True: WITH_VECTORS, False: WORDS_ALONE}
        if len(self.columns) > 1 and (held_out := _hold_out(features, labels)):
            rows, signals = held_out
            for is_read, calibration in self.calibrations.items():
                ours = readable(features.vectors[rows]) == is_read
                ours_only = Signals(*(signal[ours] for signal in signals))
                self.calibrations[is_read] = calibration.fitted(
                    ours_only, labels[rows][ours], len(labels)
                )


def texts_and_vectors(examples: Sequence[Example]) -> tuple[list[str], Vectors]:
    return [e.texts[0] for e in examples], np.vstack([e.vectors for e in examples])


def _hold_out(features: Features, labels: Labels) -> tuple[Labels, Signals] | None:
    """Examples, and the signals for them from models that did not learn from them."""
    folds, width = _folds(labels), labels.max() + 1
    rows: list[int] = []
    signals = []
    for fold in np.unique(folds[folds >= 0]):
        out = np.flatnonzero(folds == fold)
        out = out[:: 1 + len(out) // MOST_HELD_OUT]
        judged, rest, known = (
            features.rows(out),
            features.rows(folds != fold),
            labels[folds != fold],
        )
        around = neighbourhood(judged.points, rest.points, known, width)
        signals.append(Model(rest, known).signals(judged, around))
        rows.extend(out)
        if len(rows) >= ENOUGH_HELD_OUT:
            break
    if not rows:
        return None
    return np.array(rows), Signals(*map(np.vstack, zip(*signals, strict=True)))


def _folds(labels: Labels) -> NDArray[np.intp]:
    """Each label's examples are dealt round the folds. One that has a single example keeps it."""
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), labels))
    folds = np.empty_like(labels)
    folds[order] = np.arange(len(labels)) % FOLDS
    folds[np.bincount(labels)[labels] == 1] = -1
    return folds
