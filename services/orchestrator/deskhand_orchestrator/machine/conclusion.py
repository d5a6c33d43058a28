"""Decides what becomes of a draft once every step of the plan has ended."""

from deskhand.contracts.facts import Reply
from deskhand.features.autonomy.case_grading import is_right
from deskhand.features.shop.action_messages import with_terms
from deskhand_orchestrator.machine import delivery
from deskhand_orchestrator.machine.scoring import score_trial
from deskhand_orchestrator.machine.update import TicketUpdate
from deskhand_orchestrator.policies.autonomy import basis_of, decide_autonomy


def conclude(update: TicketUpdate) -> None:
    """Score a trial, hand off to a person, ask the customer to confirm, or send the draft."""
    ticket, context, policy = update.ticket, update.ticket.context, update.policy
    autonomy, draft = update.conditions.autonomy, context.draft
    assert draft
    handoff, context.sample = decide_autonomy(ticket, policy, autonomy, update.now)
    if ticket.expect:
        if (right := is_right(ticket.expect, context)) is not None:
            score_trial(update, right=right)
        context.handoff = handoff
        update.complete(None)
    elif handoff:
        update.hand_off(handoff.reason, handoff.detail)
    elif draft.action and not context.confirmed:
        assert context.claim
        terms = with_terms(draft.text, context.claim, policy.after_sales)
        update.ask_the_customer(Reply(text=terms, citations=(), automatic=True), offer=draft.action)
    else:
        ticket.basis = basis_of(context, policy, autonomy)
        reply = Reply(text=draft.text, citations=draft.citations, automatic=True)
        delivery.send(update, reply, draft.action)
