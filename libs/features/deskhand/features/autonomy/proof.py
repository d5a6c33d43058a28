"""Finds the confidence above which verified outcomes bound the error rate. No I/O.

The cuts divide drafts into bands. Those that were *drawn* for review, whatever their confidence,
show how the traffic is spread over the bands. A band below the cut in force has many more outcomes
than those, since a person sees all its drafts.

Say that a band has the error rate r, and `wrong` of its `verified` outcomes are wrong. Then for any
stake s below 1 that does not depend on them,

E[(1 - s * drawn / verified) ** wrong] <= exp(-s * drawn * r)

Multiplying over the bands above a cut, Markov's inequality bounds the error rate of them together.

Taking the widest cut that passes would overstate the confidence. So this is Learn then Test: from a
first cut that is chosen without looking at any outcome, widen until one fails.

The bound is worked out twice, and the worse one holds. Over distinct questions, it keeps repeats of
a right answer from proving anything. Over all outcomes, it gives a common mistake its full weight.
"""

import math
from collections.abc import Hashable, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from deskhand.features.autonomy.bands import CUTS, Band, Bands, VerifiedOutcome, band_of

RISK = 0.05
MAX_STAKE = 0.85
SECOND_CHANCE = 0.1
"""The share of the risk for a second, narrower start, in case the agents are overconfident."""
FIRST_TRIES = 300
"""Looking again and again would pass by luck in the end, so after this many the risk shrinks."""
WINDOW = 600
FEWEST_AT_THE_CUT = 10
"""The distinct outcomes in a cut's own band. Fewer would hide behind the bands above."""
SHIFT_EVIDENCE = 7
"""When a CUSUM of surprises passes this, the traffic has changed, and all is forgotten."""
ALERT_AUDITS, ALERT_AUDIT_SHARE = 10, 0.3
AUDITS_PER_COMPLAINT = 2


class Bound(NamedTuple):
    """An upper bound on the error rate of the drafts from a confidence on."""

    cut: float
    error: float
    verified: int
    wrong: int


class Proof:
    """Keeps one method's outcomes, and the error bound that they give."""

    def __init__(self, max_error: float) -> None:
        self._max_error = max_error
        self._window = max(WINDOW, round(WINDOW * 0.05 / max_error))
        self._bands = Bands(self._window)
        self._tries = self._alert = 0
        self._shift = 0.0

    def add(
        self, confidence: float, right: bool, *, drawn: bool, question: Hashable = None
    ) -> None:
        """Count an outcome. One with no `question` repeats no other."""
        outcome = VerifiedOutcome(
            confidence, right, drawn, object() if question is None else question
        )
        cut = self.cut
        if cut and confidence >= cut:
            self._alert = max(0, self._alert - 1) if right else ALERT_AUDITS
        if drawn and confidence >= CUTS[-1]:
            self._tries = max(0, self._tries - 1) if cut else self._tries + 1
        self._shift = max(0, self._shift + self._bands.surprise(outcome)) if cut else 0
        self._bands.add(outcome)
        if self._shift > SHIFT_EVIDENCE:
            self._bands, self._alert = Bands(self._window), 0
        del self.bound

    def raise_audits(self) -> None:
        """Audit more drafts after a complaint, which is no random sample and enters no bound."""
        self._alert = min(ALERT_AUDITS, self._alert + AUDITS_PER_COMPLAINT)

    @cached_property
    def bound(self) -> Bound:
        """The bound at the widest cut that is proved, or else at the first one tried."""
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
        """The confidence from which drafts are sent alone, or None if none is proved."""
        return self.bound.cut if self.bound.error <= self._max_error else None

    def covers(self, confidence: float) -> bool:
        """Tell whether it reaches the cut, in a band with an outcome that the bound rests on."""
        cut = self.cut
        return bool(cut and confidence >= cut and self._bands.every[band_of(confidence)].drawn)

    def audit_share(self, usual: float) -> float:
        """Return the share to audit, which is higher after an error.

        It depends on the past alone, so the draw stays fair.
        """
        return max(usual, ALERT_AUDIT_SHARE) if self._alert else usual

    def reviews_needed(self) -> int:
        """Return the fewest reviews that would give a proof: all of sure drafts, and all right."""
        future, reviews = deepcopy(self), 0
        while future.cut is None:
            future.add(1, right=True, drawn=True)
            reviews += 1
        return reviews

    def _starts(self) -> tuple[int, int]:
        """Return the two cuts to start from, chosen by confidences alone.

        They are the widest that the agents expect to pass with ease, and one with a tenth of the
        drafts.
        """
        bands = self._bands.distinct[:-1]
        drawn = list(accumulate(band.drawn for band in bands))
        doubt = accumulate(band.doubt for band in bands)
        easy = sum(d <= n * self._max_error / 3 + 1e-9 for d, n in zip(doubt, drawn, strict=True))
        possible = [number for number in range(len(CUTS)) if self._can_cut(number)]

        def holding(share: float) -> int:
            return next(number for number, n in enumerate(drawn) if n >= share * drawn[-1])

        def nearest(wanted: int) -> int:
            below = (number for number in possible if number >= wanted)
            above = (number for number in reversed(possible) if number <= wanted)
            return next(chain(below, above), wanted)

        with_ease = max((number for number in possible if number < easy), default=0)
        return nearest(max(with_ease, holding(0.25))), nearest(holding(0.1))

    def _can_cut(self, number: int) -> bool:
        band = self._bands.distinct[number]
        return band.drawn > 0 and band.verified >= FEWEST_AT_THE_CUT

    def _widen(self, start: int, risk: float) -> Bound:
        bound = self._bound(start, risk)
        if not self._can_cut(start):
            return bound._replace(error=1)
        for number in filter(self._can_cut, range(start + 1, len(CUTS))):
            wider = self._bound(number, risk)
            if max(bound.error, wider.error) > self._max_error:
                break
            bound = wider
        return bound

    def _bound(self, number: int, risk: float) -> Bound:
        distinct, every = (
            [band for band in bands[: number + 1] if band.drawn]
            for bands in (self._bands.distinct, self._bands.every)
        )
        return Bound(
            cut=CUTS[number],
            error=max(self._error(distinct, risk), self._error(every, risk)),
            verified=sum(band.verified for band in distinct),
            wrong=sum(band.wrong for band in distinct),
        )

    def _error(self, bands: Sequence[Band], risk: float) -> float:
        if not (drawn := sum(band.drawn for band in bands)):
            return 1
        stake = min(MAX_STAKE, math.sqrt(8 / (drawn * self._max_error)))
        lost = -sum(b.wrong * math.log1p(-stake * b.drawn / b.verified) for b in bands)
        return min(1, (lost - math.log(risk)) / (stake * drawn))
