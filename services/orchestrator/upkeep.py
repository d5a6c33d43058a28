"""What happens to a ticket from outside its own course: a rollback, a deletion, or silence."""

from collections.abc import Set
from datetime import datetime, timedelta
from itertools import chain

from deskhand.autonomy.earned import Earned
from deskhand.contracts.facts import Candidate
from deskhand.contracts.payloads import TicketRested
from deskhand.contracts.ticket import Context, TicketState
from deskhand.contracts.vocabulary import HandoffReason, Source, Stage, Status
from deskhand.services.orchestrator.machine import Outcome
from deskhand.services.orchestrator.roster import Roster
from deskhand.services.orchestrator.steps import Steps
from deskhand.services.orchestrator.turn import Turn
from deskhand.settings import Policy


def recall(
    ticket: TicketState,
    withdrawn: Set[str],
    now: datetime,
    policy: Policy,
    roster: Roster,
    earned: Earned,
) -> Outcome:
    """Begin the plan again if a withdrawn agent has had a part in it, or is about to.

    A ticket that rests, or whose action is under way, is past that.
    """
    if not withdrawn or ticket.stage.at_rest or ticket.held:
        return Outcome(ticket, [])
    involved = chain(ticket.context.answered.values(), (task.agent for task in ticket.pending))
    if withdrawn.isdisjoint(involved):
        return Outcome(ticket, [])
    turn = Turn(ticket.fork(), now, policy)
    turn.ticket.context = Context(restarts=ticket.context.restarts + 1)
    turn.ticket.pending = turn.ticket.done = ()
    turn.ticket.deadline = now + timedelta(seconds=policy.budget)
    Steps(turn, roster, earned).proceed()
    return Outcome(turn.ticket, turn.messages)


def unsent_evidence(ticket: TicketState) -> Candidate | None:
    """Return the document that a draft which may yet be sent quotes, or is about to."""
    context = ticket.context
    waits = ticket.stage is Stage.NEEDS_HUMAN and context.draft
    if not context.arbitration or ticket.held or (ticket.stage.at_rest and not waits):
        return None
    evidence = context.winner.candidate
    return None if evidence.source is Source.ORDER else evidence


def retract(ticket: TicketState, now: datetime, policy: Policy) -> Outcome:
    """Withdraw the draft, and ask a person. A decision that was made on it comes too late."""
    if not (evidence := unsent_evidence(ticket)):
        return Outcome(ticket, [])
    turn = Turn(ticket.fork(), now, policy)
    context = turn.ticket.context
    context.draft, context.sample, context.rejections = None, None, ()
    turn.ticket.retractions += 1
    source = "article" if evidence.source is Source.ARTICLE else "past ticket"
    detail = f"The draft was withdrawn: the {source} that it quoted has been deleted or changed."
    turn.hand_off(HandoffReason.NO_EVIDENCE, detail)
    return Outcome(turn.ticket, turn.messages)


def silent_since(now: datetime, policy: Policy) -> datetime:
    return now - timedelta(days=policy.close_after_days)


def close(ticket: TicketState, now: datetime, policy: Policy) -> Outcome:
    """Close a ticket that has an answer or a question, once the customer has long been silent."""
    asked = ticket.stage is Stage.WAITING_CUSTOMER
    if not (asked or ticket.status is Status.RESOLVED):
        return Outcome(ticket, [])
    if ticket.updated_at > silent_since(now, policy):
        return Outcome(ticket, [])
    turn = Turn(ticket.fork(), now, policy)
    if asked:
        turn.step_back(HandoffReason.NO_RESPONSE, "The customer did not respond to our question.")
    else:
        turn.ticket.status = Status.CLOSED
        rested = TicketRested(stage=ticket.stage, status=Status.CLOSED, handoff=None)
        turn.say(rested, to=None, about="silence")
    return Outcome(turn.ticket, turn.messages)
