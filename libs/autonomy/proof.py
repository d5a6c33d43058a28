"""The confidence above which verified outcomes bound the error rate. No I/O.

For each cut, a gambler bets that drafts above it are wrong less often than `max_error`. If they are
not, the game is at best fair, and by Ville's inequality the stake ever grows twentyfold with a
probability of 5% at most. So the proof may be looked at after every outcome.

Three things are added, and none can make that probability higher:

- The cuts share the 5%. One that is proved passes its share on to the next wider one (the fallback
  procedure, a form of Learn then Test).
- A part of the stake is kept back and paid in bit by bit, so that a bad start can be outlived.
- Winnings are capped, so that a few errors undo a proof however long it has stood.
"""

import math
from copy import deepcopy
from dataclasses import dataclass, field

RISK = 0.05
CUTS = {
    0.99: 0.2,
    0.98: 0.25,
    0.97: 0.05,
    0.95: 0.25,
    0.93: 0,
    0.9: 0.1,
    0.85: 0,
    0.8: 0.05,
    0.75: 0,
    0.7: 0.05,
    0.6: 0,
    0.5: 0.05,
}
"""Each with its share of the risk, the narrowest first."""
BETS = (0.2, 0.45)
"""The error rates that are bet on, as shares of `max_error`."""
KEPT_BACK = 0.15
HALF_PAID_AFTER = 500
CAP = 33 / RISK
ALERT = 10
"""After an error above the cut, audits are more frequent until this many outcomes have come in."""
ALERT_AUDIT_SHARE = 0.3


@dataclass
class Tally:
    """The outcomes at or above one cut."""

    verified: int = 0
    wrong: int = 0
    stakes: list[float] = field(default_factory=lambda: [1 - KEPT_BACK] * len(BETS))

    def add(self, right: bool, max_error: float) -> None:
        paid = HALF_PAID_AFTER + self.verified
        instalment = KEPT_BACK * HALF_PAID_AFTER / (paid * (paid + 1))
        for number, bet in enumerate(BETS):
            payout = (1 - bet * max_error) / (1 - max_error) if right else bet
            self.stakes[number] = min((self.stakes[number] + instalment) * payout, CAP)
        self.verified += 1
        self.wrong += not right

    @property
    def wealth(self) -> float:
        return sum(self.stakes) / len(BETS)


class Proof:
    """Outcomes must be a fair sample: whether one is verified may not depend on its confidence."""

    def __init__(self, max_error: float) -> None:
        self.max_error = max_error
        self.tallies = {cut: Tally() for cut in CUTS}
        self.cut: float | None = None
        """The widest that is proved."""
        self.alert = 0

    def add(self, confidence: float, right: bool) -> None:
        if self.cut is not None and confidence >= self.cut:
            self.alert = max(0, self.alert - 1) if right else ALERT
        self.cut, share = None, 0.0
        for cut, tally in self.tallies.items():
            if confidence >= cut:
                tally.add(right, self.max_error)
            share += CUTS[cut]
            if tally.wealth * share * RISK >= 1:
                self.cut = cut
            else:
                share = 0

    def audit_share(self, usual: float) -> float:
        """It depends on the past alone, so the sample stays fair."""
        return max(usual, ALERT_AUDIT_SHARE) if self.alert else usual

    def reviews_needed(self) -> int:
        """At the least: if every one of them is of a sure draft, and finds it right."""
        future, reviews = deepcopy(self), 0
        while future.cut is None:
            future.add(1, right=True)
            reviews += 1
        return reviews

    def error_bound(self) -> float:
        """With 95% confidence, at the cut in force. With none, the least that any cut can show."""
        if self.cut is not None:
            return self.max_error
        bounds = (
            _bound(tally, RISK * CUTS[cut]) for cut, tally in self.tallies.items() if CUTS[cut]
        )
        return min(bounds)


def _bound(tally: Tally, risk: float) -> float:
    """The lowest error rate, in steps of 0.1%, against which the bets would have won."""
    right = tally.verified - tally.wrong
    for rate in (step / 1000 for step in range(1, 1000)):
        gains = (
            right * math.log((1 - bet * rate) / (1 - rate)) + tally.wrong * math.log(bet)
            for bet in BETS
        )
        if max(gains) >= math.log(len(BETS) / risk / (1 - KEPT_BACK)):
            return rate
    return 1
