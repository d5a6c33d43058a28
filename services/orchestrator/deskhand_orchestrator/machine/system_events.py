"""What happens to a ticket from outside its own course: a rollback, a deletion, or silence."""

from collections.abc import Set
from datetime import datetime, timedelta
from itertools import chain

from deskhand.contracts.enums import HandoffReason, Source, Stage, Status
from deskhand.contracts.facts import Candidate
from deskhand.contracts.payloads import TicketRested
from deskhand.contracts.ticket import Context, TicketState
from deskhand.features.autonomy.state import AutonomyState
from deskhand.infra.settings import Policy
from deskhand_orchestrator.machine.advance import Advanced
from deskhand_orchestrator.machine.steps import Steps
from deskhand_orchestrator.machine.update import TicketUpdate
from deskhand_orchestrator.policies.routing import Roster


def recall(
    ticket: TicketState,
    withdrawn: Set[str],
    now: datetime,
    policy: Policy,
    roster: Roster,
    earned: AutonomyState,
) -> Advanced:
    """Begin the plan again if a withdrawn agent has had a part in it, or is about to.

    A ticket that rests, or whose action is under way, is past that.
    """
    if not withdrawn or ticket.stage.at_rest or ticket.held:
        return Advanced(ticket, [])
    involved = chain(ticket.context.answered.values(), (task.agent for task in ticket.pending))
    if withdrawn.isdisjoint(involved):
        return Advanced(ticket, [])
    update = TicketUpdate(ticket.fork(), now, policy)
    update.ticket.context = Context(restarts=ticket.context.restarts + 1)
    update.ticket.pending = update.ticket.done = ()
    update.ticket.deadline = now + timedelta(seconds=policy.budget)
    Steps(update, roster, earned).proceed()
    return Advanced(update.ticket, update.messages)


def unsent_evidence(ticket: TicketState) -> Candidate | None:
    """Return the document that a draft which may yet be sent quotes, or is about to."""
    context = ticket.context
    waits = ticket.stage is Stage.NEEDS_HUMAN and context.draft
    if not context.arbitration or ticket.held or (ticket.stage.at_rest and not waits):
        return None
    evidence = context.winner.candidate
    return None if evidence.source is Source.ORDER else evidence


def retract(ticket: TicketState, now: datetime, policy: Policy) -> Advanced:
    """Withdraw the draft, and ask a person. A decision that was made on it comes too late."""
    if not (evidence := unsent_evidence(ticket)):
        return Advanced(ticket, [])
    update = TicketUpdate(ticket.fork(), now, policy)
    context = update.ticket.context
    context.draft, context.sample, context.rejections = None, None, ()
    update.ticket.retractions += 1
    source = "article" if evidence.source is Source.ARTICLE else "past ticket"
    detail = f"The draft was withdrawn: the {source} that it quoted has been deleted or changed."
    update.hand_off(HandoffReason.NO_EVIDENCE, detail)
    return Advanced(update.ticket, update.messages)


def silent_since(now: datetime, policy: Policy) -> datetime:
    return now - timedelta(days=policy.close_after_days)


def close(ticket: TicketState, now: datetime, policy: Policy) -> Advanced:
    """Close a ticket that has an answer or a question, once the customer has long been silent."""
    asked = ticket.stage is Stage.WAITING_CUSTOMER
    if not (asked or ticket.status is Status.RESOLVED):
        return Advanced(ticket, [])
    if ticket.updated_at > silent_since(now, policy):
        return Advanced(ticket, [])
    update = TicketUpdate(ticket.fork(), now, policy)
    if asked:
        update.step_back(HandoffReason.NO_RESPONSE, "The customer did not respond to our question.")
    else:
        update.ticket.status = Status.CLOSED
        rested = TicketRested(stage=ticket.stage, status=Status.CLOSED, handoff=None)
        update.say(rested, to=None, about="silence")
    return Advanced(update.ticket, update.messages)
