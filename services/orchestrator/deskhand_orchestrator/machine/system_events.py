"""Changes a ticket for causes outside it: a rollback, a changed document, or long silence."""

from datetime import datetime, timedelta
from itertools import chain

from deskhand.contracts.enums import HandoffReason, Source, Stage, Status
from deskhand.contracts.facts import Candidate
from deskhand.contracts.payloads import TicketRested
from deskhand.contracts.ticket import Context, TicketState
from deskhand.contracts.transitions import Trigger
from deskhand.infra.settings import Policy
from deskhand_orchestrator.machine.steps import PlanRunner
from deskhand_orchestrator.machine.update import TicketUpdate


def restart_after_rollback(update: TicketUpdate) -> None:
    """Begin the plan again if a withdrawn agent has had a part in it, or is about to.

    A ticket that rests, or whose action is under way, is past that.
    """
    ticket, withdrawn = update.ticket, update.conditions.withdrawn
    if not withdrawn or ticket.stage.at_rest or ticket.action_wait:
        return
    involved = chain(ticket.context.answered.values(), (wait.agent for wait in ticket.pending))
    if withdrawn.isdisjoint(involved):
        return
    ticket.context = Context(restarts=ticket.context.restarts + 1)
    ticket.pending = ticket.done = ()
    ticket.deadline = update.now + timedelta(seconds=update.policy.budget)
    PlanRunner(update).proceed()


def has_unsent_draft(ticket: TicketState) -> bool:
    """Return whether the ticket has chosen evidence for a draft that may yet be sent."""
    context = ticket.context
    waits = ticket.stage is Stage.NEEDS_HUMAN and context.draft
    return bool(
        context.arbitration and not ticket.action_wait and (waits or not ticket.stage.at_rest)
    )


def unsent_evidence(ticket: TicketState) -> Candidate | None:
    """Return the document that a draft which may yet be sent quotes, or is about to."""
    if not has_unsent_draft(ticket):
        return None
    evidence = ticket.context.winner.candidate
    return None if evidence.source is Source.ORDER else evidence


def retract_outdated_draft(update: TicketUpdate) -> None:
    """Withdraw a draft whose document has changed. A decision made on it then comes too late."""
    ticket, context = update.ticket, update.ticket.context
    if not (update.conditions.draft_outdated and has_unsent_draft(ticket)):
        return
    context.draft, context.sample, context.rejections = None, None, ()
    ticket.retractions += 1
    names = {Source.ARTICLE: "article", Source.ORDER: "order"}
    source = names.get(context.winner.candidate.source, "past ticket")
    detail = f"The draft was withdrawn: the {source} that it quoted has been deleted or changed."
    update.hand_off(HandoffReason.NO_EVIDENCE, detail)


def silent_since(now: datetime, policy: Policy) -> datetime:
    """Return the time before which a ticket must have last changed to be closed now."""
    return now - timedelta(days=policy.close_after_days)


def close_if_silent(update: TicketUpdate) -> None:
    """Close a ticket that has an answer or a question, once the customer has long been silent."""
    ticket = update.ticket
    if ticket.updated_at > silent_since(update.now, update.policy):
        return
    if ticket.stage is Stage.WAITING_CUSTOMER:
        update.close(HandoffReason.NO_RESPONSE, "The customer did not respond to our question.")
    elif ticket.status is Status.RESOLVED:
        ticket.move(Trigger.CLOSED)
        rested = TicketRested(stage=ticket.stage, status=ticket.status, handoff=None)
        update.say(rested, to=None, about="silence")
