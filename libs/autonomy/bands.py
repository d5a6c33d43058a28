"""The latest verified outcomes, counted in bands of confidence, and watched for a shift."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

CUTS = (0.99, 0.98, 0.97, 0.95, 0.93, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5)
KEPT_PER_DRAWN = 50
SHIFT_ODDS = 4
"""The rise in the odds of an error that is looked for."""
PRIOR_OUTCOMES = 10
"""A band's rate starts as if this many drafts had been as right as they claimed."""


class Outcome(NamedTuple):
    confidence: float
    right: bool
    drawn: bool


@dataclass
class Band:
    verified: int = 0
    wrong: int = 0
    drawn: int = 0
    doubt: float = 0
    """How many of the drawn would be wrong, going by their confidence."""

    def count(self, outcome: Outcome, times: int) -> None:
        self.verified += times
        self.wrong += times * (not outcome.right)
        self.drawn += times * outcome.drawn
        self.doubt += times * outcome.drawn * (1 - outcome.confidence)


class Bands:
    """An outcome is forgotten once `window` drafts above the lowest cut have been drawn since."""

    def __init__(self, window: int) -> None:
        self.by_cut = [Band() for _ in CUTS]
        self._below = Band()
        self._window = window
        self._outcomes: deque[Outcome] = deque()

    def add(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        self._of(outcome).count(outcome, 1)
        while (
            sum(band.drawn for band in self.by_cut) > self._window
            or len(self._outcomes) > KEPT_PER_DRAWN * self._window
        ):
            oldest = self._outcomes.popleft()
            self._of(oldest).count(oldest, -1)

    def surprise(self, outcome: Outcome) -> float:
        """The log of how much likelier it is after a shift than at its band's rate so far."""
        band, prior = self._of(outcome), PRIOR_OUTCOMES * (1 - outcome.confidence)
        rate = (band.wrong + prior) / (band.verified + PRIOR_OUTCOMES)
        return math.log((1 if outcome.right else SHIFT_ODDS) / (1 + rate * (SHIFT_ODDS - 1)))

    def _of(self, outcome: Outcome) -> Band:
        bands = zip(CUTS, self.by_cut, strict=True)
        return next((band for cut, band in bands if outcome.confidence >= cut), self._below)
