"""Turns a review, a trial or a complaint into a verdict for the record."""

from collections.abc import Iterable

from deskhand.contracts.conversation import AnswerBasis
from deskhand.contracts.enums import ORCHESTRATOR, HandoffReason
from deskhand.contracts.facts import Verdict
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import DraftScored, ReviewerDecided
from deskhand.features.autonomy.near_duplicates import signature
from deskhand.features.autonomy.review_checks import is_hurried, keeps_wording, upholds
from deskhand_orchestrator.machine.update import TicketUpdate

CUSTOMER_DIGITS = 4
"""Enough to tell a few customers apart, and too few to identify one."""

_QUALIFIED = (HandoffReason.AUDIT, HandoffReason.AUTONOMY_OFF, HandoffReason.COMPLAINTS)


def score_review(update: TicketUpdate, decided: ReviewerDecided) -> None:
    """Record a reviewer's verdict. It vouches for the wording only if that was read and sent."""
    ticket, context = update.ticket, update.ticket.context
    right, hurried = upholds(decided), is_hurried(ticket, decided)
    vouches = right and not hurried and keeps_wording(ticket, decided)
    seen = (context.quoted_sections, context.writer) if vouches else ()
    _score(update, derive_id(ticket.id, ticket.round), seen, right=right, hurried=hurried)


def score_trial(update: TicketUpdate, *, right: bool) -> None:
    """Record a labelled case's verdict. It can vouch for the version that it was supplied with."""
    ticket, version = update.ticket, update.ticket.context.article_version
    seen = (version,) if right and version in ticket.case_versions else ()
    _score(update, derive_id(ticket.opening, ticket.context.sample), seen, right=right)


def _score(
    update: TicketUpdate,
    sample: str,
    seen: Iterable[str | None],
    *,
    right: bool,
    hurried: bool = False,
) -> None:
    ticket, context = update.ticket, update.ticket.context
    verdict = Verdict(
        right=right,
        confidence=context.confidence,
        agent=context.winner.agent,
        method=context.sample.method if context.sample else None,
        drawn=bool(context.sample and context.sample.drawn),
        by_a_person=ticket.expect is None,
        question=signature(ticket.inquiry),
        article=context.article,
        vouches_for=tuple(filter(None, seen)),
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
