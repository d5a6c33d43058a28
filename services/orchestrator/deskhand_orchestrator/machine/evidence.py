"""Settles what the reply is written from, once all lookups have ended."""

from deskhand.contracts.enums import ORCHESTRATOR, HandoffReason, Source
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import Arbitration, Reply
from deskhand.contracts.payloads import (
    Arbitrated,
    IntentProposed,
    ProposalAccepted,
    ProposalRejected,
)
from deskhand.contracts.ticket import Context
from deskhand.contracts.transitions import Trigger
from deskhand.features.autonomy.state import AutonomyState
from deskhand.features.skills.catalog import question_for_customer
from deskhand.features.skills.declaration import CustomerQuestion
from deskhand.infra.settings import Autonomy, Policy
from deskhand_orchestrator.machine.update import TicketUpdate
from deskhand_orchestrator.policies.arbitration import arbitrate
from deskhand_orchestrator.policies.autonomy import switched_to_a_person
from deskhand_orchestrator.policies.escalation import escalation, is_with_a_person


def choose_evidence(update: TicketUpdate) -> bool:
    """Choose the candidate to draft from.

    If there is none, bring the ticket to rest and return False.
    """
    context = update.ticket.context
    update.ticket.move(Trigger.EVIDENCE_CHOSEN)
    if question := question_for_customer(update.ticket):
        _ask_customer(update, question)
        return False
    context.arbitration, usable = _arbitrate(context, update.policy, update.conditions.autonomy)
    if context.arbitration:
        update.say(Arbitrated(arbitration=context.arbitration), to=ORCHESTRATOR)
    if not usable:
        detail = "No article or past ticket matches well enough to draft from."
        update.hand_off(HandoffReason.NO_EVIDENCE, detail)
    return usable


def handle_intent_proposal(update: TicketUpdate, event: Envelope, proposal: IntentProposed) -> None:
    """Accept another agent's intent if it is clearly surer, and the evidence is not yet chosen."""
    context, margin = update.ticket.context, update.policy.arbitration.margin
    update.ticket.heard += (event.msg_id,)
    to_beat = (context.intent.confidence if context.intent else 0) + margin
    verdict: ProposalAccepted | ProposalRejected = ProposalAccepted()
    if context.arbitration:
        verdict = ProposalRejected(reason="The evidence has been chosen already.")
    elif proposal.intent.confidence < to_beat:
        verdict = ProposalRejected(reason=f"It needs a confidence of {to_beat:.2f}.")
    else:
        context.intent = proposal.intent
    update.say(verdict, to=event.sender, about=event.msg_id, in_reply_to=event.msg_id)


def _arbitrate(
    context: Context, policy: Policy, autonomy: AutonomyState
) -> tuple[Arbitration | None, bool]:
    """Return the arbitration, and whether its winner is worth a draft.

    A granted claim stands alone: general advice could only contradict it. Any other claim is
    joined by an article, if there is a clear one.

    Earned trust decides between candidates. It never stops a draft, which could win it back.
    """
    rules, claim = policy.arbitration, context.claim
    with_earned_trust = rules.model_copy(update={"trust": autonomy.trust | rules.trust})
    general_proposals = [p for p in context.proposals if p.candidate.source is not Source.ORDER]
    general = arbitrate(general_proposals, with_earned_trust) if general_proposals else None
    best = general.scores[0] if general else None
    if claim is None:
        discount = 1 if not best or best.agent in rules.trust else best.trust
        return general, bool(best and best.score >= rules.min_score * discount)
    sure = best and best.source is Source.ARTICLE and best.confidence >= policy.min_confidence
    if general and sure and not (general.close_conflict or claim.granted):
        return general, True
    return arbitrate(
        [p for p in context.proposals if p not in general_proposals], with_earned_trust
    ), True


def _ask_customer(update: TicketUpdate, question: CustomerQuestion) -> None:
    """Send an agent's question, or give it to a person as a draft. A fixed text needs no proof."""
    ticket, policy = update.ticket, update.policy
    if (
        not question.may_send
        or policy.autonomy is Autonomy.OFF
        or escalation(ticket)
        or is_with_a_person(ticket)
        or switched_to_a_person(ticket, policy)
    ):
        ticket.context.draft = question.draft
        update.hand_off(question.handoff.reason, question.handoff.detail)
    else:
        reply = Reply(text=question.draft.text, citations=(), automatic=True)
        update.ask_the_customer(reply, question.options)
