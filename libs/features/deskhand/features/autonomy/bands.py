"""Counts the latest verified outcomes in bands of confidence."""

import math
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

CUTS = (0.99, 0.98, 0.97, 0.95, 0.93, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5)
KEPT_PER_DRAWN = 50
SHIFT_ODDS = 4
"""The rise in the odds of an error that is looked for."""
PRIOR_OUTCOMES = 10
"""A band's rate starts as if this many drafts had been as right as they claimed."""


class VerifiedOutcome(NamedTuple):
    confidence: float
    right: bool
    drawn: bool
    question: Hashable
    """The same for near-duplicates."""

    @property
    def repeat_key(self) -> Hashable:
        """The key that repeats of this outcome share.

        No right outcome, nor one in another band, hides an error.
        """
        return self.question, None if self.right else band_of(self.confidence)


@dataclass
class Band:
    verified: int = 0
    wrong: int = 0
    drawn: int = 0
    doubt: float = 0
    """How many of the drawn would be wrong, going by their confidence."""

    def count(self, outcome: VerifiedOutcome, times: int) -> None:
        self.verified += times
        self.wrong += times * (not outcome.right)
        self.drawn += times * outcome.drawn
        self.doubt += times * outcome.drawn * (1 - outcome.confidence)


def band_of(confidence: float) -> int:
    """Return the position of the highest cut that it reaches, or one past the last."""
    return next((number for number, cut in enumerate(CUTS) if confidence >= cut), len(CUTS))


class Bands:
    """Counts the latest outcomes by band.

    An outcome is forgotten once `window` drafts above the lowest cut have been drawn since.
    """

    def __init__(self, window: int) -> None:
        self.every = [Band() for _ in range(len(CUTS) + 1)]
        """Counts every outcome. The last band is that below the lowest cut."""
        self.distinct = [Band() for _ in self.every]
        """Counts only the oldest of each question's right outcomes, and of its wrong ones."""
        self._window = window
        self._outcomes: deque[VerifiedOutcome] = deque()
        self._repeats: dict[Hashable, list[VerifiedOutcome]] = {}

    def add(self, outcome: VerifiedOutcome) -> None:
        self._outcomes.append(outcome)
        self.every[band_of(outcome.confidence)].count(outcome, 1)
        repeats = self._repeats.setdefault(outcome.repeat_key, [])
        repeats.append(outcome)
        if len(repeats) == 1:
            self._count_distinct(outcome, 1)
        while (
            sum(band.drawn for band in self.every[:-1]) > self._window
            or len(self._outcomes) > KEPT_PER_DRAWN * self._window
        ):
            self._forget(self._outcomes.popleft())

    def surprise(self, outcome: VerifiedOutcome) -> float:
        """Return the log of how much likelier it is after a shift than at its band's rate."""
        band = self.every[band_of(outcome.confidence)]
        prior = PRIOR_OUTCOMES * (1 - outcome.confidence)
        rate = (band.wrong + prior) / (band.verified + PRIOR_OUTCOMES)
        return math.log((1 if outcome.right else SHIFT_ODDS) / (1 + rate * (SHIFT_ODDS - 1)))

    def _forget(self, oldest: VerifiedOutcome) -> None:
        self.every[band_of(oldest.confidence)].count(oldest, -1)
        repeats = self._repeats[oldest.repeat_key]
        self._count_distinct(repeats.pop(0), -1)
        if repeats:
            self._count_distinct(repeats[0], 1)
        else:
            del self._repeats[oldest.repeat_key]

    def _count_distinct(self, outcome: VerifiedOutcome, times: int) -> None:
        self.distinct[band_of(outcome.confidence)].count(outcome, times)
