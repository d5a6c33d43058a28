"""Turns a review, a trial or a complaint into a verdict for the record."""

from deskhand.contracts.conversation import AnswerBasis
from deskhand.contracts.enums import ORCHESTRATOR, HandoffReason
from deskhand.contracts.facts import Verdict
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import DraftScored, ReviewerDecided
from deskhand.contracts.ticket import TicketState
from deskhand.features.autonomy.near_duplicates import signature
from deskhand.language.terms import length
from deskhand_orchestrator.machine.update import TicketUpdate

SKIMMED_WORDS_PER_SECOND = 15
"""About four times the pace of reading."""
CUSTOMER_DIGITS = 4
"""Enough to tell a few customers apart, and too few to identify one."""

_QUALIFIED = (HandoffReason.AUDIT, HandoffReason.AUTONOMY_OFF, HandoffReason.COMPLAINTS)


def upholds(decided: ReviewerDecided) -> bool:
    """Return whether the reviewer found the draft right."""
    return decided.decision == "approve" or decided.minor


def is_hurried(ticket: TicketState, decided: ReviewerDecided) -> bool:
    """Tell whether a draft was upheld in less time than it and its question take to skim."""
    draft = ticket.context.draft
    if not (draft and decided.seconds and upholds(decided)):
        return False
    words = length(ticket.inquiry) + length(draft.text)
    return decided.seconds < words / SKIMMED_WORDS_PER_SECOND


def score(update: TicketUpdate, *, right: bool, sample: str, hurried: bool = False) -> None:
    """Record a reviewer's verdict on the draft or, in a trial, its labelled case's."""
    ticket, context = update.ticket, update.ticket.context
    seen = [context.article_version, context.writer]
    if ticket.expect:
        seen = [version for version in ticket.case_versions if version == context.article_version]
    verdict = Verdict(
        right=right,
        confidence=context.confidence,
        agent=context.winner.agent,
        method=context.sample.method if context.sample else None,
        drawn=bool(context.sample and context.sample.drawn),
        by_a_person=ticket.expect is None,
        question=signature(ticket.inquiry),
        article=context.article,
        vouches_for=tuple(filter(None, seen)) if right and not hurried else (),
        qualified=bool(context.handoff and context.handoff.reason in _QUALIFIED),
        hurried=hurried,
        at=update.now,
    )
    update.say(DraftScored(sample=sample, verdict=verdict), to=ORCHESTRATOR)


def score_complaint(update: TicketUpdate, basis: AnswerBasis) -> None:
    """Record that the customer says that the automatic answer with this basis did not help."""
    ticket = update.ticket
    verdict = Verdict(
        right=False,
        confidence=basis.confidence,
        agent=basis.agent,
        method=None,
        drawn=False,
        by_a_person=False,
        complaint_about=basis.method,
        question=signature(ticket.opening),
        article=basis.article,
        place=basis.place,
        customer=ticket.customer_id and derive_id(ticket.customer_id)[:CUSTOMER_DIGITS],
        at=update.now,
    )
    sample = derive_id(ticket.id, "complaint", ticket.sent)
    update.say(DraftScored(sample=sample, verdict=verdict), to=ORCHESTRATOR, about=sample)
