"""Scores how well an inquiry fits each label, with four signals."""

from typing import NamedTuple, Self

import numpy as np

from deskhand.infra.embeddings.vectors import Vectors, readable
from deskhand_intent.features import Features
from deskhand_intent.linear import Labels, LinearSvm
from deskhand_intent.neighbours import Neighbourhood


class Signals(NamedTuple):
    """Four scores, each with a row per inquiry and a column per label."""

    wording: Vectors
    meaning: Vectors
    nearest: Vectors
    local: Vectors


class IntentModel(NamedTuple):
    """Two linear models, one on wording and one on meaning."""

    wording: LinearSvm
    meaning: LinearSvm

    @classmethod
    def learn(cls, examples: Features, labels: Labels, width: int) -> Self:
        return cls(
            LinearSvm.learn(examples.wording, labels, width),
            LinearSvm.learn(examples.vectors, labels, width),
        )

    def signals(self, inquiries: Features, neighbours: Neighbourhood) -> Signals:
        """Return the inquiries' signals.

        Labels that are newer than this model have only their neighbourhood to speak for them.
        """
        wording = self.wording.margins(inquiries.wording)
        meaning = self.meaning.margins(inquiries.vectors) * readable(inquiries.vectors)[:, None]
        newer = ((0, 0), (0, neighbours.nearest.shape[1] - wording.shape[1]))
        return Signals(
            np.pad(wording, newer), np.pad(meaning, newer), neighbours.nearest, neighbours.local
        )
