"""A ticket's trail, read as turns: what people sent, and what each step made of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from deskhand.contracts.documents import Order
from deskhand.contracts.enums import HandoffReason, Stage
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import (
    Arbitrated,
    ArticlesFound,
    CustomerWrote,
    DraftAccepted,
    DraftRejected,
    IntentClassified,
    OrderFound,
    Payload,
    ReplyDrafted,
    ReviewerDecided,
    SimilarFound,
    TicketRested,
)

ALONE = "answered alone"


class RecordedStep(StrEnum):
    """A step whose result is compared. They are in the order in which one affects the next."""

    INTENT = auto()
    ARTICLES = auto()
    SIMILAR = auto()
    ORDER = auto()
    ARBITRATION = auto()
    DRAFT = auto()
    CHECK = auto()
    DECISION = auto()


@dataclass
class RecordedTurn:
    """One customer message, with each step's result and the reviews that followed."""

    wrote: CustomerWrote
    at: datetime
    findings: dict[RecordedStep, str] = field(default_factory=dict)
    """Without scores, which drift a little with every document."""
    reviews: list[tuple[datetime, ReviewerDecided]] = field(default_factory=list)
    order: Order | None = None

    @property
    def rested(self) -> bool:
        """False if the customer wrote again first, or the work is still going on."""
        return RecordedStep.DECISION in self.findings


def turns_of(trail: Iterable[Envelope]) -> list[RecordedTurn]:
    """Split one ticket's trail into turns."""
    turns: list[RecordedTurn] = []
    for message in sorted(trail, key=lambda message: message.timestamp):
        payload = message.payload
        if isinstance(payload, CustomerWrote):
            turns.append(RecordedTurn(payload, message.timestamp))
        elif isinstance(payload, ReviewerDecided):
            turns[-1].reviews.append((message.timestamp, payload))
        elif turns and not turns[-1].rested and (finding := _finding(payload)):
            turns[-1].findings.update([finding])
            if isinstance(payload, OrderFound) and payload.claim:
                turns[-1].order = payload.claim.order
    return turns


def _finding(payload: Payload) -> tuple[RecordedStep, str] | None:
    match payload:
        case IntentClassified(intent=intent) if intent.label:
            return RecordedStep.INTENT, intent.label
        case ArticlesFound(hits=[best, *_]):
            return RecordedStep.ARTICLES, best.id
        case SimilarFound(hits=[best, *_]):
            return RecordedStep.SIMILAR, best.id
        case OrderFound() if payload.claim or payload.question:
            return RecordedStep.ORDER, _order(payload)
        case Arbitrated(arbitration=arbitration):
            return (
                RecordedStep.ARBITRATION,
                f"{arbitration.scores[0].source} {arbitration.scores[0].id}",
            )
        case ReplyDrafted(draft=draft):
            return (
                RecordedStep.DRAFT,
                f"{draft.text}\n[{draft.action}]" if draft.action else draft.text,
            )
        case DraftAccepted():
            return RecordedStep.CHECK, "accepted"
        case DraftRejected(reasons=reasons):
            return RecordedStep.CHECK, f"rejected: {' '.join(reasons)}"
        case TicketRested():
            return RecordedStep.DECISION, _decision(payload)
    return None


def _order(found: OrderFound) -> str:
    if claim := found.claim:
        return f"{claim.wish} of {claim.order.id}, {'granted' if claim.granted else 'refused'}"
    assert found.question
    return f"one of {', '.join(found.question.options)}"


def _decision(rested: TicketRested) -> str:
    """Describe how a turn ended. An audit is chance, and no judgement on the ticket."""
    if rested.stage is Stage.WAITING_CUSTOMER:
        return "asked the customer"
    if rested.handoff and rested.handoff.reason is not HandoffReason.AUDIT:
        return f"handed off: {rested.handoff.reason}"
    return ALONE
