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
from copy import deepcopy
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from deskhand.autonomy.bands import CUTS, Bands, Outcome

RISK = 0.05
MAX_STAKE = 0.85
SECOND_CHANCE = 0.1
"""The share of the risk for a second, narrower start, in case the agents are overconfident."""
FIRST_TRIES = 300
"""Looking again and again would pass by luck in the end, so after this many the risk shrinks."""
WINDOW = 600
SHIFT_EVIDENCE = 7
"""When a CUSUM of surprises passes this, the traffic has changed, and all is forgotten."""
ALERT_AUDITS, ALERT_AUDIT_SHARE = 10, 0.3
AUDITS_PER_COMPLAINT = 2


class Bound(NamedTuple):
    cut: float
    error: float
    verified: int
    wrong: int


class Proof:
    def __init__(self, max_error: float) -> None:
        self._max_error = max_error
        self._window = max(WINDOW, round(WINDOW * 0.05 / max_error))
        self._bands = Bands(self._window)
        self._tries = self._alert = 0
        self._shift = 0.0

    def add(self, confidence: float, right: bool, *, drawn: bool) -> None:
        outcome, cut = Outcome(confidence, right, drawn), self.cut
        if cut and confidence >= cut:
            self._alert = max(0, self._alert - 1) if right else ALERT_AUDITS
        if drawn and confidence >= CUTS[-1]:
            self._tries = max(0, self._tries - 1) if cut else self._tries + 1
        self._shift = max(0, self._shift + self._bands.surprise(outcome)) if cut else 0
        self._bands.add(outcome)
        if self._shift > SHIFT_EVIDENCE:
            self._bands, self._alert = Bands(self._window), 0
        del self.bound

    def doubt(self) -> None:
        """A customer complained. That is no random sample, so it only calls for more audits."""
        self._alert = min(ALERT_AUDITS, self._alert + AUDITS_PER_COMPLAINT)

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
        drawn = list(accumulate(band.drawn for band in self._bands.by_cut))
        doubt = accumulate(band.doubt for band in self._bands.by_cut)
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
            bound = wider if self._bands.by_cut[number].drawn else bound
        return bound

    def _bound(self, number: int, risk: float) -> Bound:
        bands = [band for band in self._bands.by_cut[: number + 1] if band.drawn]
        error = 1.0
        if drawn := sum(band.drawn for band in bands):
            stake = min(MAX_STAKE, math.sqrt(8 / (drawn * self._max_error)))
            lost = -sum(b.wrong * math.log1p(-stake * b.drawn / b.verified) for b in bands)
            error = min(1, (lost - math.log(risk)) / (stake * drawn))
        return Bound(
            CUTS[number], error, sum(b.verified for b in bands), sum(b.wrong for b in bands)
        )
