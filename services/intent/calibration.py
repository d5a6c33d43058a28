"""Turns a model's signals into probabilities, with weights learnt from held-out examples."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from deskhand.services.intent.model import Labels, Signals

UNKNOWN_SHARE = 0.25
"""The share of tickets that is expected to fit none of the intents."""

Numbers = NDArray[np.floating]


class Calibration(NamedTuple):
    blend: tuple[float, ...]
    """The weights of wording and of meaning, in choosing among the intents."""
    familiarity: tuple[float, ...]
    """The weights of the chosen intent's three signals, and a bias, in judging whether the
    inquiry has a known intent at all."""

    def judge(self, signals: Signals) -> tuple[Labels, Numbers, Numbers]:
        """The likeliest intent, its probability among the known, and that of any being right."""
        chances = softmax(_logits(self.blend, signals), axis=1)
        choice = chances.argmax(axis=1)
        return choice, chances.max(axis=1), expit(_about(choice, signals) @ self.familiarity)

    def fitted(self, signals: Signals, truth: Labels) -> Self:
        """Move these weights as far as the held-out examples justify.

        Nobody labels tickets as "none of these". Half of those are stood in for by the examples,
        judged again with their true intent taken away, and half by a text with no signal at all.
        """
        rows = np.arange(len(truth))

        def blend_loss(weights: Numbers) -> float:
            return float(-log_softmax(_logits(weights, signals), axis=1)[rows, truth].sum())

        blend = _minimise(blend_loss, self.blend, [(0, None)] * 2)
        logits = _logits(blend, signals)
        known = _about(logits.argmax(axis=1), signals)
        logits[rows, truth] = -np.inf
        unknown = _about(logits.argmax(axis=1), signals)

        def familiarity_loss(weights: Numbers) -> float:
            if_known = np.logaddexp(0, -known @ weights)
            if_unknown = (np.logaddexp(0, unknown @ weights) + np.logaddexp(0, weights[-1])) / 2
            return float(((1 - UNKNOWN_SHARE) * if_known + UNKNOWN_SHARE * if_unknown).sum())

        # More of a signal never counts against an intent, and no signal at all is never enough.
        bounds = [(0, None), (0, None), (0, None), (None, -1)]
        return type(self)(blend, _minimise(familiarity_loss, self.familiarity, bounds))


# Where there are too few examples to hold any out, these stand as they are.
WITH_VECTORS = Calibration(blend=(3.0, 4.0), familiarity=(1.0, 2.0, 8.0, -4.2))
WORDS_ALONE = Calibration(blend=(7.0, 0.0), familiarity=(10.0, 0.0, 0.0, -1.0))
PULL = 0.05
"""How firmly learnt weights are held to those."""


def _logits(blend: Sequence[float] | Numbers, signals: Signals) -> Numbers:
    logits: Numbers = blend[0] * signals.wording.astype(float) + blend[1] * signals.meaning
    return logits


def _about(choice: Labels, signals: Signals) -> Numbers:
    rows = np.arange(len(choice))
    return np.column_stack([*(signal[rows, choice] for signal in signals), np.ones(len(choice))])


def _minimise(
    loss: Callable[[Numbers], float], start: tuple[float, ...], bounds: Sequence[object]
) -> tuple[float, ...]:
    result = minimize(
        lambda weights: loss(weights) + PULL * np.square(weights - start).sum(),
        start,
        bounds=bounds,
    )
    return tuple(map(float, result.x))
