"""What came of one case, before anybody reviewed it."""

from typing import Self

from deskhand.contracts.base import Contract
from deskhand.contracts.cost import Cost
from deskhand.contracts.documents import Case, Expectation
from deskhand.contracts.enums import HandoffReason, Stage
from deskhand.contracts.ticket import SUMMARY_LENGTH, TicketState, summarise
from deskhand.features.autonomy import is_right
from deskhand.features.autonomy.near_duplicates import signature
from deskhand.language.privacy.masking import mask

_UP_TO_THE_CUT = (
    None,
    HandoffReason.LOW_CONFIDENCE,
    HandoffReason.NOT_PROVED,
    HandoffReason.NEW_WORDING,
    HandoffReason.AUDIT,
    HandoffReason.AUTONOMY_OFF,
)


class CaseResult(Contract):
    case: str
    summary: str
    """With personal details masked, as reports get passed around."""
    expect: Expectation
    intent: str | None
    articles: tuple[str, ...]
    similar: tuple[str, ...]
    citations: tuple[str, ...]
    """The draft's. Empty if there is none."""
    right: bool | None
    """Whether there is a draft and it is right. Null if the case cannot tell."""
    confidence: float | None
    """The draft's. Null if no cut would have let the draft through."""
    question: str | None = None
    """The signature by which near-duplicates are known."""
    quoted: bool = True
    """False if another writer than the built-in template worded the draft."""
    alone: bool
    handoff: HandoffReason | None
    seconds: float
    cost: Cost

    @classmethod
    def of(cls, case: Case, ticket: TicketState) -> Self:
        context = ticket.context
        citations = context.draft.citations if context.draft else ()
        handoff = context.handoff.reason if context.handoff else None
        return cls(
            case=case.id,
            summary=summarise(None, mask(ticket.opening[: 4 * SUMMARY_LENGTH])),
            expect=case.expect,
            intent=context.intent.label if context.intent else None,
            articles=tuple(hit.id for hit in context.articles),
            similar=tuple(hit.id for hit in context.similar),
            citations=citations,
            right=is_right(case.expect, context),
            confidence=context.confidence if citations and handoff in _UP_TO_THE_CUT else None,
            question=signature(ticket.opening),
            quoted=context.writer is None,
            alone=ticket.stage is Stage.COMPLETED,
            handoff=handoff,
            seconds=(ticket.updated_at - ticket.messages[0].at).total_seconds(),
            cost=ticket.cost,
        )
