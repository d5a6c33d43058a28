"""Decides whether a finished draft may go to the customer with no person's approval."""

from datetime import datetime
from typing import NamedTuple

from deskhand.contracts.after_sales import SURE
from deskhand.contracts.conversation import AnswerBasis
from deskhand.contracts.enums import Cue, HandoffReason, Source
from deskhand.contracts.facts import Handoff
from deskhand.contracts.ids import stable_random
from deskhand.contracts.ticket import Context, Sample, TicketState
from deskhand.features.autonomy.complaints import Stop
from deskhand.features.autonomy.state import AutonomyState
from deskhand.infra.settings import ArbitrationSettings, Autonomy, Policy
from deskhand_orchestrator.policies.approval import reviewer_approval
from deskhand_orchestrator.policies.escalation import (
    OTHER_CUSTOMERS_TEXT,
    escalation,
    is_with_a_person,
)
from deskhand_orchestrator.policies.restore_warnings import order_before_restore

_DEFAULT_RULES = ArbitrationSettings()
_SWITCHED_OFF = Handoff(
    reason=HandoffReason.AUTONOMY_OFF,
    detail="Nothing speaks against the draft, but automatic answers are off.",
)
_AUDIT = Handoff(
    reason=HandoffReason.AUDIT,
    detail="It was drawn at random. Your decision keeps the error bound current.",
)
_UNSEEN_CONFIDENCE = Handoff(
    reason=HandoffReason.NOT_PROVED,
    detail="The error bound rests on no draft with a confidence like this one's.",
)


class AutonomyDecision(NamedTuple):
    """The reason to ask a person, if there is one, and how their verdict will count."""

    handoff: Handoff | None
    sample: Sample | None = None
    """Set if a verdict on the draft can count towards a proof."""


def decide_autonomy(
    ticket: TicketState, policy: Policy, autonomy: AutonomyState, now: datetime
) -> AutonomyDecision:
    """Decide whether the draft is sent alone: objections first, then switches, then the proof."""
    context = ticket.context
    if objection := _objection(ticket) or escalation(ticket):
        return AutonomyDecision(objection)
    if switch := switched_to_a_person(ticket, policy):
        return AutonomyDecision(Handoff(reason=HandoffReason.ALWAYS_ASK, detail=switch))
    if context.claim and context.claim.granted:
        approval = reviewer_approval(ticket, context.claim, policy)
        unseen = _new_wording(context, autonomy) if policy.autonomy is Autonomy.EARNED else None
        return AutonomyDecision(approval or order_before_restore(ticket) or unseen)
    if policy.autonomy is Autonomy.EARNED:
        decision = _by_proof(ticket, policy, autonomy, now)
    else:
        decision = _by_threshold(ticket, policy)
    # A labelled case judges the choice of an article, and nobody's wording.
    return AutonomyDecision(decision.handoff) if ticket.expect and context.writer else decision


def _by_threshold(ticket: TicketState, policy: Policy) -> AutonomyDecision:
    context, off = ticket.context, policy.autonomy is Autonomy.OFF
    handoff = _too_unsure(context, policy.min_confidence) or (_SWITCHED_OFF if off else None)
    drawn = off or ticket.expect is not None
    return AutonomyDecision(
        handoff, Sample(method=_method(context, policy), drawn=True) if drawn else None
    )


def _by_proof(
    ticket: TicketState, policy: Policy, autonomy: AutonomyState, now: datetime
) -> AutonomyDecision:
    """Decide under earned autonomy.

    A draft that is held back for its article or writer is no fair sample of its band, so its review
    counts towards the proof only if it was drawn as well.
    """
    context = ticket.context
    method = _method(context, policy)
    proof = autonomy.proof(method, now)
    if proof is None or proof.cut is None:
        detail = f"Reviews have not yet bounded the error of such drafts at {policy.max_error:.1%}."
        handoff = Handoff(reason=HandoffReason.NOT_PROVED, detail=detail)
        return AutonomyDecision(handoff, Sample(method=method, drawn=True))
    stop = autonomy.complaints.stop_for(context.article)
    audited = stable_random(ticket.id, ticket.turn, "audit") < proof.audit_share(policy.audit_share)
    drawn = audited or ticket.expect is not None or (stop is not None and stop.article is None)
    if not proof.covers(context.confidence):
        handoff = _too_unsure(context, proof.cut) or _UNSEEN_CONFIDENCE
        return AutonomyDecision(handoff, Sample(method=method, drawn=drawn))
    held = _stopped(stop) if stop else _new_wording(context, autonomy)
    sample = Sample(method=method, drawn=True) if drawn else None
    return AutonomyDecision(held or (_AUDIT if audited else None), sample)


def _too_unsure(context: Context, cut: float) -> Handoff | None:
    if context.confidence >= cut:
        return None
    detail = f"The draft has confidence {context.confidence:.3g}, below {cut:g}."
    return Handoff(reason=HandoffReason.LOW_CONFIDENCE, detail=detail)


def _new_wording(context: Context, autonomy: AutonomyState) -> Handoff | None:
    version = context.article_version
    if context.writer and context.writer not in autonomy.vouched:
        detail = f"No person has approved a reply by this writer yet ({context.writer})."
    elif version and autonomy.vouched.isdisjoint((version, context.quoted_sections)):
        detail = "No draft of this text of the article has been found right yet."
    else:
        return None
    return Handoff(reason=HandoffReason.NEW_WORDING, detail=f"{detail} Read it with care.")


def _stopped(stop: Stop) -> Handoff:
    answers = "automatic answers from this source" if stop.article else "automatic answers"
    detail = (
        f"{stop.complaints} of {stop.answers} {answers} drew a complaint, so they are stopped. "
        f"Reviews without an error that will lift the stop: {stop.reviews_needed}."
    )
    return Handoff(reason=HandoffReason.COMPLAINTS, detail=detail)


def switched_to_a_person(ticket: TicketState, policy: Policy) -> str | None:
    """Describe the "always ask a person" switch that holds for this ticket, if one does."""
    intent = ticket.context.intent
    if intent and intent.label in policy.ask_on_intents:
        return f"A person is always asked about the intent “{intent.label}”."
    if steps := policy.ask_on_steps.intersection(ticket.context.answered):
        return f"A person is always asked after the {min(steps)} step."
    return None


def basis_of(context: Context, policy: Policy, autonomy: AutonomyState) -> AnswerBasis:
    """Return what a complaint would bear on, for a draft that is sent alone."""
    bounded = policy.autonomy is Autonomy.EARNED and not (context.claim and context.claim.granted)
    return AnswerBasis(
        method=_method(context, policy),
        agent=context.winner.agent,
        confidence=context.confidence,
        article=context.article,
        place=autonomy.complaints.next_place(context.article) if bounded else None,
    )


def _objection(ticket: TicketState) -> Handoff | None:
    """Return the objection that no confidence outweighs and is most useful to a reviewer."""
    context = ticket.context
    draft, arbitration, claim = context.draft, context.arbitration, context.claim
    assert draft
    assert arbitration
    source = arbitration.scores[0].source
    intent = None if source is Source.ORDER else context.intent
    return _first(
        (
            ticket.has_unknown_outcome(draft.action),
            HandoffReason.ACTION_UNKNOWN,
            f"The {draft.action} may have been made already. Look in the shop first.",
        ),
        (
            bool(context.by_rules),
            HandoffReason.FALLBACK_USED,
            f"No agent could do the {' and '.join(context.by_rules)} step, so rules stood in.",
        ),
        (
            draft.language is None or context.language not in (None, draft.language),
            HandoffReason.WRONG_LANGUAGE,
            f"The draft is not wholly in the customer's language ({context.language}).",
        ),
        (
            not set(ticket.cited).isdisjoint(draft.citations)
            or (intent is not None and intent.label in ticket.answered_intents),
            HandoffReason.ALREADY_ANSWERED,
            "The customer has had this answer, and wrote again.",
        ),
        (
            any(Cue.UNCLEAR_FOOTER in message.cues for message in ticket.exchange),
            HandoffReason.UNCLEAR_FOOTER,
            "A part of the message may be a legal footer or a request. Read all of it.",
        ),
        (source is Source.HISTORY, HandoffReason.PAST_TICKET_TEXT, OTHER_CUSTOMERS_TEXT),
        (arbitration.close_conflict, HandoffReason.CLOSE_CONFLICT, arbitration.reason),
        (
            intent is not None and intent.label is None and intent.confidence > 0,
            HandoffReason.UNKNOWN_INTENT,
            "The question is unlike any labelled past ticket.",
        ),
        (
            is_with_a_person(ticket),
            HandoffReason.ALREADY_IN_REVIEW,
            "A person is already handling this conversation.",
        ),
        (
            draft.action != (claim and claim.action),
            HandoffReason.NEEDS_APPROVAL,
            "The draft's action is not the one that the after-sales policy grants.",
        ),
        (
            claim is not None and claim.confidence < SURE and not claim.granted,
            HandoffReason.LOW_CONFIDENCE,
            "What the customer wants, or for which order, is a guess.",
        ),
    )


def _method(context: Context, policy: Policy) -> str:
    """Name all that the draft and its confidence depend on, which is what a proof holds for."""
    methods = dict(context.methods) | {context.winner.agent: context.winner.method}
    if context.writer:
        methods["wording"] = "not quoted"
    if policy.arbitration != _DEFAULT_RULES:
        methods["arbitration"] = policy.arbitration.model_dump_json(exclude_defaults=True)
    return "; ".join(f"{agent} {method}" for agent, method in sorted(methods.items()))


def _first(*objections: tuple[bool, HandoffReason, str]) -> Handoff | None:
    return next(
        (Handoff(reason=why, detail=text) for holds, why, text in objections if holds), None
    )
