"""Past tickets that say which article answers a question like theirs, or that none does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deskhand.contracts.documents import PastTicket
from deskhand.features.search.change_feed import Update
from deskhand.features.search.index import Index
from deskhand.infra.embeddings.vectors import Vectors

STEEPNESS = 4
"""A precedent weighs its closeness to this power."""
VOTERS = 20


class Vote(NamedTuple):
    """A similar past ticket, and how much its outcome counts."""

    ticket: PastTicket
    weight: float


def is_precedent(ticket: PastTicket) -> bool:
    """Return whether it names articles not known to have failed, or else is out of scope."""
    return ticket.held is not False if ticket.articles else ticket.out_of_scope


class Precedents:
    """An immutable index of the past tickets that are precedents."""

    def __init__(self, index: Index[PastTicket], intent_of: Mapping[str, str] = {}) -> None:
        self._index, self._intent_of = index, intent_of
        self.intents = frozenset(intent_of.values())
        """Those that any past ticket has, which are those that the intent agent can give."""

    def updated(self, update: Update[PastTicket]) -> Precedents:
        intents = {
            key: intent for key, intent in self._intent_of.items() if key not in update.changed
        }
        intents |= {key: t.intent for key, t in update.changed.items() if t and t.intent}
        return Precedents(self._index.updated(*update), intents)

    def votes(self, texts: Sequence[str], vectors: Vectors) -> list[list[Vote]]:
        return [
            [Vote(match.document, match.closeness**STEEPNESS) for match in matches]
            for matches in self._index.nearest(texts, vectors, VOTERS)
        ]
