"""Fits the linear models and their calibration, which is the slow part of learning."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import structlog

from deskhand.contracts.documents import PastTicket
from deskhand.features.search.entries import IndexEntry, by_age
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.embeddings.vectors import Vectors, readable
from deskhand_intent.calibration import WITH_VECTORS, WORDS_ALONE, Calibration
from deskhand_intent.cross_validation import hold_out
from deskhand_intent.features import TextFeatures
from deskhand_intent.label_drift import trend
from deskhand_intent.linear import Labels
from deskhand_intent.model import IntentModel, Signals

type Example = IndexEntry[PastTicket]

MAX_INTENTS = 500
"""Time and memory grow with intents times examples. More usually means a column of free text."""

log = structlog.get_logger()


def is_example(ticket: PastTicket) -> bool:
    """Return whether a past ticket is a training example.

    One with no intent is an example of "none of these", whose label is None.
    """
    return bool(ticket.intent) or ticket.out_of_scope


class Parameters(NamedTuple):
    """The learnt parameters, which are worth storing."""

    wording: TextFeatures
    model: IntentModel
    calibrations: Sequence[Calibration]
    """For the texts that the embedding model cannot read, and then for those that it can."""


class Fit:
    """A model with the examples that it was fitted on. It is immutable."""

    def __init__(
        self, examples: Mapping[str, Example], embedder: Embedder, known: Parameters | None = None
    ) -> None:
        """Learn from at least one example, unless the result is `known`. This blocks."""
        self.source = examples
        ordered = [examples[key] for key in sorted(examples, key=by_age)]
        self.counts = counts = Counter(example.document.intent for example in ordered)
        if len(counts) > MAX_INTENTS:
            log.warning(
                "only the commonest intents are learnt", found=len(counts), limit=MAX_INTENTS
            )
        self.columns = {name: n for n, (name, _) in enumerate(counts.most_common(MAX_INTENTS))}
        self.examples = [e for e in ordered if e.document.intent in self.columns]
        labels = np.array([self.columns[example.document.intent] for example in self.examples])
        self.trend = trend(labels)
        texts, vectors = texts_and_vectors(self.examples)
        self.parameters = known or self._learn(texts, vectors, labels, embedder)
        self.points = self.parameters.wording.points(texts, vectors)

    def _learn(
        self, texts: Sequence[str], vectors: Vectors, labels: Labels, embedder: Embedder
    ) -> Parameters:
        # An intent's name is one more example of it, which helps where there are few.
        names = {column: _spelt_out(name) for name, column in self.columns.items() if name}
        wording, features = TextFeatures.learn(
            [*texts, *names.values()], np.vstack([vectors, embedder.embed([*names.values()])])
        )
        labels = np.array([*labels, *names])
        calibrations = [WORDS_ALONE, WITH_VECTORS]
        if trial := hold_out(features, labels, len(texts)):
            for is_read, calibration in enumerate(calibrations):
                ours = readable(features.vectors[trial.rows]) == is_read
                signals = Signals(*(signal[ours] for signal in trial.signals))
                calibrations[is_read] = calibration.fitted(signals, trial.truth[ours], len(texts))
        return Parameters(
            wording, IntentModel.learn(features, labels, len(self.columns)), calibrations
        )


def texts_and_vectors(examples: Sequence[Example]) -> tuple[list[str], Vectors]:
    return [e.texts[0] for e in examples], np.vstack([e.vectors for e in examples])


def _spelt_out(name: str) -> str:
    return name.replace("_", " ").replace("-", " ").casefold().strip() or name
