"""The confidence above which verified outcomes bound the error rate. No I/O.

The cuts divide drafts into bands. Those that were *drawn* for review, whatever their confidence,
show how the traffic is spread over the bands. A band below the cut in force has many more outcomes
than those, since a person sees all its drafts.

Say that a band has the error rate r, and `wrong` of its `verified` outcomes are wrong. Then for any
stake s below 1 that does not depend on them,

    E[(1 - s * drawn / verified) ** wrong]  <=  exp(-s * drawn * r)

Multiplying over the bands above a cut, Markov's inequality bounds the error rate of them together.

Taking the widest cut that passes would overstate the confidence. So this is Learn then Test: from a
first cut that is chosen without looking at any outcome, widen until one fails.
"""

import math
from collections import deque
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

RISK = 0.05
CUTS = (0.99, 0.98, 0.97, 0.95, 0.93, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5)
MAX_STAKE = 0.85
SECOND_CHANCE = 0.1
"""The share of the risk for a second, narrower start, in case the agents are overconfident."""

FIRST_TRIES = 300
"""Looking again and again would pass by luck in the end, so after this many the risk shrinks."""

WINDOW = 600
"""Outcomes are forgotten once this many drafts have been drawn since."""
SHIFT_ODDS, SHIFT_EVIDENCE = 4, 7
"""A CUSUM test looks for a rise in the odds of an error by this factor, in all bands at once."""
PRIOR_OUTCOMES = 10
"""A band's rate starts as if this many drafts had been as right as they claimed."""
ALERT_AUDITS, ALERT_AUDIT_SHARE = 10, 0.3


class Bound(NamedTuple):
    cut: float
    error: float
    verified: int
    wrong: int


class _Outcome(NamedTuple):
    band: int
    confidence: float
    right: bool
    drawn: bool


@dataclass
class _Band:
    verified: int = 0
    wrong: int = 0
    drawn: int = 0
    doubt: float = 0
    """How many of the drawn would be wrong, going by their confidence."""

    def count(self, outcome: _Outcome, times: int) -> None:
        self.verified += times
        self.wrong += times * (not outcome.right)
        self.drawn += times * outcome.drawn
        self.doubt += times * outcome.drawn * (1 - outcome.confidence)

    def surprise(self, outcome: _Outcome) -> float:
        """The log of how much likelier it is after a shift than at the band's rate so far."""
        prior = PRIOR_OUTCOMES * (1 - outcome.confidence)
        rate = (self.wrong + prior) / (self.verified + PRIOR_OUTCOMES)
        return math.log((1 if outcome.right else SHIFT_ODDS) / (1 + rate * (SHIFT_ODDS - 1)))


class Proof:
    def __init__(self, max_error: float) -> None:
        self._max_error = max_error
        self._window = max(WINDOW, round(WINDOW * 0.05 / max_error))
        self._tries = 0
        self._forget_all()

    def add(self, confidence: float, right: bool, *, drawn: bool) -> None:
        outcome = _Outcome(sum(confidence < cut for cut in CUTS), confidence, right, drawn)
        band, cut = self._bands[outcome.band], self.cut
        if cut is not None and confidence >= cut:
            self._alert = max(0, self._alert - 1) if right else ALERT_AUDITS
        self._shift = max(0, self._shift + band.surprise(outcome)) if cut else 0
        if drawn and confidence >= CUTS[-1]:
            self._tries = max(0, self._tries - 1) if cut else self._tries + 1
        self._outcomes.append(outcome)
        band.count(outcome, 1)
        while self._is_overfull():
            oldest = self._outcomes.popleft()
            self._bands[oldest.band].count(oldest, -1)
        if self._shift > SHIFT_EVIDENCE:
            self._forget_all()
        self.__dict__.pop("bound", None)

    @cached_property
    def bound(self) -> Bound:
        """At the widest cut that is proved, or else at the first one tried."""
        first, narrower = self._starts()
        risk = RISK * (FIRST_TRIES / max(FIRST_TRIES, self._tries)) ** 2
        tried = [
            self._widen(first, risk * (1 - SECOND_CHANCE)),
            self._widen(narrower, risk * SECOND_CHANCE),
        ]
        proved = (bound for bound in tried if bound.error <= self._max_error)
        return min(proved, default=tried[0])

    @property
    def cut(self) -> float | None:
        return self.bound.cut if self.bound.error <= self._max_error else None

    def audit_share(self, usual: float) -> float:
        """More after an error. It depends on the past alone, so the draw stays fair."""
        return max(usual, ALERT_AUDIT_SHARE) if self._alert else usual

    def reviews_needed(self) -> int:
        """At the least: if every one of them is of a sure draft, and finds it right."""
        future, reviews = deepcopy(self), 0
        while future.cut is None:
            future.add(1, right=True, drawn=True)
            reviews += 1
        return reviews

    def _starts(self) -> tuple[int, int]:
        """The widest cut that the agents expect to pass with ease, and one with a tenth of the
        drafts. Both go by confidences alone."""
        drawn = list(accumulate(band.drawn for band in self._bands[:-1]))
        doubt = accumulate(band.doubt for band in self._bands[:-1])
        easy = sum(d <= n * self._max_error / 3 + 1e-9 for d, n in zip(doubt, drawn, strict=True))

        def holding(share: float) -> int:
            return next(number for number, n in enumerate(drawn) if n >= share * drawn[-1])

        return max(easy - 1, holding(0.25)), holding(0.1)

    def _widen(self, start: int, risk: float) -> Bound:
        bound = self._bound(start, risk)
        for number in range(start + 1, len(CUTS)):
            wider = self._bound(number, risk)
            if max(bound.error, wider.error) > self._max_error:
                break
            bound = wider if self._bands[number].drawn else bound
        return bound

    def _bound(self, number: int, risk: float) -> Bound:
        bands = [band for band in self._bands[: number + 1] if band.drawn]
        error = 1.0
        if drawn := sum(band.drawn for band in bands):
            stake = min(MAX_STAKE, math.sqrt(8 / (drawn * self._max_error)))
            lost = -sum(b.wrong * math.log1p(-stake * b.drawn / b.verified) for b in bands)
            error = min(1, (lost - math.log(risk)) / (stake * drawn))
        return Bound(
            CUTS[number], error, sum(b.verified for b in bands), sum(b.wrong for b in bands)
        )

    def _is_overfull(self) -> bool:
        drawn = sum(band.drawn for band in self._bands[:-1])
        return drawn > self._window or len(self._outcomes) > 50 * self._window

    def _forget_all(self) -> None:
        self._outcomes: deque[_Outcome] = deque()
        self._bands = [_Band() for _ in range(len(CUTS) + 1)]  # the last is below every cut
        self._alert: int = 0
        self._shift: float = 0
