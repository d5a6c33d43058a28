"""Lays out a ticket's messages as table rows and as a sequence diagram."""

from collections.abc import Sequence
from typing import NamedTuple

from deskhand.contracts.enums import ORCHESTRATOR
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import DraftRejected, Failed, ProposalRejected, StepRemedied

LANE = 108
ROW = 28
TOP = 52


class TrailRow(NamedTuple):
    """One message of the trail, with its timing, tokens and error."""

    number: int
    message: Envelope
    since_start: float
    seconds: float | None
    """For an answer: since it was asked for."""
    tokens: int
    error: str | None

    @property
    def receivers(self) -> tuple[str, ...]:
        """Return the services that got it, or none for a broadcast.

        What is kept in two places has still gone to one service.
        """
        receivers = self.message.receivers
        return (ORCHESTRATOR,) if ORCHESTRATOR in receivers else receivers


def trail_rows(trail: Sequence[Envelope]) -> list[TrailRow]:
    sent_at = {message.msg_id: message.timestamp for message in trail}
    found = []
    for number, message in enumerate(trail, 1):
        asked_at = sent_at.get(message.in_reply_to or "")
        found.append(
            TrailRow(
                number,
                message,
                since_start=(message.timestamp - trail[0].timestamp).total_seconds(),
                seconds=(message.timestamp - asked_at).total_seconds() if asked_at else None,
                tokens=sum(call.tokens for call in message.calls),
                error=_error(message),
            )
        )
    return found


def _error(message: Envelope) -> str | None:
    match message.payload:
        case Failed(code=code, detail=detail):
            return f"{code}: {detail}"
        case StepRemedied(step=step, cause=cause, remedy=remedy):
            return f"{step}: {cause} → {remedy}"
        case DraftRejected(reasons=reasons):
            return " ".join(reasons)
        case ProposalRejected(reason=reason):
            return reason
    return "; ".join(f"{call.model}: {call.error}" for call in message.calls if call.error) or None


class Arrow(NamedTuple):
    """One message in the sequence diagram, in pixels."""

    step: TrailRow
    y: int
    start: int
    end: int
    """The same as `start` for a note to oneself, and for a broadcast."""


class Diagram(NamedTuple):
    """The layout of a sequence diagram, in pixels."""

    lanes: dict[str, int]
    """Where each service's line is, in the order in which they first take part."""
    arrows: list[Arrow]
    width: int
    height: int


def sequence_diagram(shown: Sequence[TrailRow]) -> Diagram:
    names = dict.fromkeys(name for s in shown for name in (s.message.sender, *s.receivers))
    lanes = {name: LANE * place + LANE // 2 + 20 for place, name in enumerate(names)}
    arrows = [
        Arrow(step, TOP + ROW * row + ROW // 2, lanes[step.message.sender], lanes[receiver])
        for row, step in enumerate(shown)
        for receiver in step.receivers or (step.message.sender,)
    ]
    return Diagram(lanes, arrows, LANE * max(len(lanes), 4) + 30, TOP + ROW * len(shown) + 8)
