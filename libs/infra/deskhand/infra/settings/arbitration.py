"""Settings under `arbitration`."""

from deskhand.contracts.base import Confidence, Contract
from deskhand.contracts.enums import Source


class ArbitrationSettings(Contract):
    """How the best evidence is chosen.

    A candidate scores `(0.7 * confidence + 0.3 * priority) * trust`.
    """

    article_priority: Confidence = 1.0
    """The priority of a candidate that is an article."""
    history_priority: Confidence = 0.5
    """The priority of a candidate that is a past ticket."""
    trust: dict[str, Confidence] = {}  # noqa: RUF012
    """Fixed trust by agent: `{ history = 0.8 }`. Others earn theirs from reviews, starting at
    1."""
    min_score: Confidence = 0.44
    """Below this score there is no draft. The default is a confidence of 0.2 for an article, and
    of 0.41 for a past ticket."""
    margin: Confidence = 0.05
    """A rival that disagrees with the winner and scores this close sends the ticket to a
    person."""

    def priority(self, source: Source) -> float:
        return self.history_priority if source is Source.HISTORY else self.article_priority
