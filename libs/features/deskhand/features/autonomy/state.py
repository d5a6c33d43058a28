"""Keeps the proofs, stops and trust that the verdicts so far give. No I/O."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from deskhand.contracts.facts import Verdict
from deskhand.features.autonomy.complaints import Complaints
from deskhand.features.autonomy.near_duplicates import NearDuplicates
from deskhand.features.autonomy.proof import Proof

RECENT = timedelta(days=30)
"""A proof lapses after this long with no verdict, and a case that is older proves nothing."""
MEMORY = 0.99
REMEMBERED = 300
"""A question counts towards trust again after this many others, when it has faded."""
BENEFIT_OF_DOUBT = 20
"""An agent's trust starts as if this many of its claims had come true."""
LEAST_TRUST = 0.5
LATEST_REVIEWS = 100


@dataclass
class _Claims:
    claimed: float = 0
    came_true: float = 0
    counted: deque[tuple[int, bool]] = field(default_factory=lambda: deque(maxlen=REMEMBERED))

    def add(self, verdict: Verdict, question: int) -> None:
        if (question, verdict.right) not in self.counted:
            self.counted.append((question, verdict.right))
            self.claimed = MEMORY * self.claimed + verdict.confidence
            self.came_true = MEMORY * self.came_true + verdict.right

    @property
    def reliability(self) -> float:
        return min(1, (self.came_true + BENEFIT_OF_DOUBT) / (self.claimed + BENEFIT_OF_DOUBT))


class AutonomyState:
    """Holds a proof for each method, the complaints, and the trust in each agent."""

    def __init__(self, max_error: float) -> None:
        self._max_error = max_error
        self._questions = NearDuplicates()
        self._proofs: dict[str, Proof] = {}
        self._claims: defaultdict[str, _Claims] = defaultdict(_Claims)
        self.last_verified: dict[str, datetime] = {}
        """By method."""
        self.last_retreat: datetime | None = None
        """When reviews last took a proof away. The traffic has changed since any older case."""
        self.complaints = Complaints(max_error)
        self.vouched: set[str] = set()
        """The writers, and the versions or sections of articles, that have been found right."""
        self._vouched_articles: set[str | None] = set()
        self.hurried: deque[bool] = deque(maxlen=LATEST_REVIEWS)
        """For each of the latest reviews: whether it was too quick to count."""

    def add(self, verdict: Verdict) -> None:
        """Take in a verdict. They must come in the order in which they were recorded."""
        if verdict.by_a_person:
            self.hurried.append(verdict.hurried)
        if verdict.hurried:
            return
        question = self._questions.number(verdict.question, verdict.article)
        if verdict.complaint_about:
            if doubted := self.proof(verdict.complaint_about, verdict.at):
                doubted.raise_audits()
            if verdict.place:
                self.complaints.complain(verdict, question)
            return
        if verdict.by_a_person:
            self.complaints.review(verdict, question)
        self._vouch(verdict)
        self._claims[verdict.agent].add(verdict, question)
        if verdict.method:
            proof = self.proof(verdict.method, verdict.at) or Proof(self._max_error)
            stood = verdict.by_a_person and proof.cut is not None
            proof.add(verdict.confidence, verdict.right, drawn=verdict.drawn, question=question)
            if stood and proof.cut is None:
                self.last_retreat = verdict.at
            self._proofs[verdict.method], self.last_verified[verdict.method] = proof, verdict.at

    def _vouch(self, verdict: Verdict) -> None:
        """Note what was found right. A case reads no text, so it cannot vouch for a rewrite."""
        is_first = verdict.article not in self._vouched_articles
        if verdict.vouches_for and (verdict.by_a_person or is_first):
            self.vouched.update(verdict.vouches_for)
            self._vouched_articles.add(verdict.article)

    def proof(self, method: str, now: datetime) -> Proof | None:
        """Return the method's proof, unless it has none or it has lapsed."""
        last = self.last_verified.get(method)
        return self._proofs[method] if last and now - last < RECENT else None

    @property
    def trust(self) -> dict[str, float]:
        """The trust in each agent: how far its confidence has come true lately."""
        return {
            agent: round(max(LEAST_TRUST, claims.reliability), 2)
            for agent, claims in self._claims.items()
        }
