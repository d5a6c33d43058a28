"""Four views of how well an inquiry fits each label."""

from typing import NamedTuple, Self

import numpy as np

from deskhand.infra.embeddings.vectors import Vectors, readable
from deskhand_intent.features import Features
from deskhand_intent.linear import Labels, Linear
from deskhand_intent.neighbours import Neighbourhood


class Signals(NamedTuple):
    """Each has a row per inquiry and a column per label."""

    wording: Vectors
    meaning: Vectors
    nearest: Vectors
    local: Vectors


class IntentModel(NamedTuple):
    """Two linear models, one on wording and one on meaning."""

    wording: Linear
    meaning: Linear

    @classmethod
    def learn(cls, examples: Features, labels: Labels, width: int) -> Self:
        return cls(
            Linear.learn(examples.wording, labels, width),
            Linear.learn(examples.vectors, labels, width),
        )

    def signals(self, inquiries: Features, around: Neighbourhood) -> Signals:
        """Labels that are newer than this model have only their neighbourhood to speak for them."""
        wording = self.wording.margins(inquiries.wording)
        meaning = self.meaning.margins(inquiries.vectors) * readable(inquiries.vectors)[:, None]
        newer = ((0, 0), (0, around.nearest.shape[1] - wording.shape[1]))
        return Signals(np.pad(wording, newer), np.pad(meaning, newer), around.nearest, around.local)
