"""Turns signals into probabilities, with weights learnt from held-out examples."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from deskhand_intent.cross_validation import UNKNOWN
from deskhand_intent.linear import Labels
from deskhand_intent.model import Signals

type Numbers = NDArray[np.floating]


class Calibration(NamedTuple):
    """The weights that turn signals into probabilities."""

    blend: tuple[float, ...]
    """The weight of each signal in choosing among the labels."""
    familiarity: tuple[float, ...]
    """The weights of the chosen label's signals, and a bias, in judging whether the inquiry has
    any of the labels."""

    def probabilities(self, signals: Signals, priors: Numbers) -> Numbers:
        """Return each label's probability. What a row lacks of 1 is the chance that none is.

        `priors` are logarithms, one for each label.
        """
        logits = np.stack(signals, axis=-1) @ self.blend + priors
        familiar = expit(_chosen_signals(logits.argmax(axis=1), signals) @ self.familiarity)
        probabilities: Numbers = softmax(logits, axis=1) * familiar[:, None]
        return probabilities

    def fitted(self, signals: Signals, truth: Labels, examples: int) -> Self:
        """Move these weights as far as the held-out examples justify."""
        known, stacked = truth != UNKNOWN, np.stack(signals, axis=-1).astype(float)
        choices, right = stacked[known], stacked[known, truth[known]].sum(axis=0)

        def blend_loss(weights: Numbers) -> tuple[float, Numbers]:
            logits = choices @ weights
            slope = np.tensordot(softmax(logits, axis=1), choices) - right
            return logsumexp(logits, axis=1).sum() - right @ weights, slope

        blend = _minimise(blend_loss, self.blend, [(0, None)] * len(signals))
        chosen = _chosen_signals((stacked @ blend).argmax(axis=1), signals)
        against = np.vstack([-chosen[known], chosen[~known]])
        share, sizes = _unknown_share(examples), np.array([known.sum(), (~known).sum()])
        totals = len(truth) * np.array([1 - share, share])
        shares = np.repeat(totals / sizes.clip(min=1), sizes)

        def familiarity_loss(weights: Numbers) -> tuple[float, Numbers]:
            errors = against @ weights
            return shares @ np.logaddexp(0, errors), (shares * expit(errors)) @ against

        # More of a signal never counts against a label, and no signal at all is never enough.
        bounds = [*[(0, None)] * len(signals), (None, -3)]
        return type(self)(blend, _minimise(familiarity_loss, self.familiarity, bounds))


# Where there are too few examples to hold any out, these stand as they are.
WITH_VECTORS = Calibration(blend=(1.5, 3.0, 8.0, 2.0), familiarity=(0.5, 1.5, 8.0, 2.0, -4.2))
WORDS_ALONE = Calibration(blend=(12.0, 0.0, 3.0, 2.0), familiarity=(10.0, 0.0, 4.0, 2.0, -3.0))
REGULARISATION = 0.05
"""How firmly learnt weights are held to those."""


def _unknown_share(examples: int) -> float:
    """Return the share of tickets that are like no example.

    A guess: a half at 80 examples, a tenth at 10,000.
    """
    return float(min(0.5, 0.1 * (10_000 / examples) ** (1 / 3)))


def _chosen_signals(choice: Labels, signals: Signals) -> Numbers:
    rows = np.arange(len(choice))
    return np.column_stack([*(signal[rows, choice] for signal in signals), np.ones(len(choice))])


def _minimise(
    loss: Callable[[Numbers], tuple[float, Numbers]], start: tuple[float, ...], bounds: object
) -> tuple[float, ...]:
    """Return the weights that minimise `loss`, which gives its value and its gradient."""

    def regularised(weights: Numbers) -> tuple[float, Numbers]:
        (value, slope), away = loss(weights), weights - start
        return value + REGULARISATION * float(away @ away), slope + 2 * REGULARISATION * away

    return tuple(map(float, minimize(regularised, start, jac=True, bounds=bounds).x))
