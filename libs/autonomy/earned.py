"""All that the verdicts so far have earned. No I/O."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from deskhand.autonomy.proof import Proof
from deskhand.contracts.facts import Verdict

RECENT = timedelta(days=30)
"""A proof lapses after this long with no verdict, and a case that is older proves nothing."""
MEMORY = 0.99
BENEFIT_OF_DOUBT = 20
"""An agent's trust starts as if this many of its claims had come true."""
LEAST_TRUST = 0.5


@dataclass
class _Claims:
    claimed: float = 0
    came_true: float = 0

    @property
    def reliability(self) -> float:
        return min(1, (self.came_true + BENEFIT_OF_DOUBT) / (self.claimed + BENEFIT_OF_DOUBT))


class Earned:
    def __init__(self, max_error: float) -> None:
        self._max_error = max_error
        self._proofs: dict[str, Proof] = {}
        self._claims: defaultdict[str, _Claims] = defaultdict(_Claims)
        self.last_verified: dict[str, datetime] = {}
        """By method."""
        self.last_retreat: datetime | None = None
        """When reviews last took a proof away. The traffic has changed since any older case."""

    def add(self, verdict: Verdict) -> None:
        """In the order in which they were recorded."""
        if verdict.complaint_about:
            if doubted := self.proof(verdict.complaint_about, verdict.at):
                doubted.doubt()
            return
        claims = self._claims[verdict.agent]
        claims.claimed = MEMORY * claims.claimed + verdict.confidence
        claims.came_true = MEMORY * claims.came_true + verdict.right
        if verdict.method:
            proof = self.proof(verdict.method, verdict.at) or Proof(self._max_error)
            stood = verdict.by_a_person and proof.cut is not None
            proof.add(verdict.confidence, verdict.right, drawn=verdict.drawn)
            if stood and proof.cut is None:
                self.last_retreat = verdict.at
            self._proofs[verdict.method], self.last_verified[verdict.method] = proof, verdict.at

    def proof(self, method: str, now: datetime) -> Proof | None:
        last = self.last_verified.get(method)
        return self._proofs[method] if last and now - last < RECENT else None

    @property
    def trust(self) -> dict[str, float]:
        """By agent: how far its confidence has come true lately."""
        return {
            agent: round(max(LEAST_TRUST, claims.reliability), 2)
            for agent, claims in self._claims.items()
        }
