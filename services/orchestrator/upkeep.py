"""What happens to a ticket from outside its own course: a rollback, or the customer's silence."""

from collections.abc import Set
from datetime import datetime, timedelta
from itertools import chain

from deskhand.autonomy.earned import Earned
from deskhand.contracts.payloads import TicketRested
from deskhand.contracts.ticket import Context, TicketState
from deskhand.contracts.vocabulary import Status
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


def silent_since(now: datetime, policy: Policy) -> datetime:
    return now - timedelta(days=policy.close_after_days)


def close(ticket: TicketState, now: datetime, policy: Policy) -> Outcome:
    """Close a resolved ticket on which nothing has happened for long enough."""
    if ticket.status is not Status.RESOLVED or ticket.updated_at > silent_since(now, policy):
        return Outcome(ticket, [])
    turn = Turn(ticket.fork(), now, policy)
    turn.ticket.status = Status.CLOSED
    rested = TicketRested(stage=ticket.stage, status=Status.CLOSED, handoff=None)
    turn.say(rested, to=None, about="silence")
    return Outcome(turn.ticket, turn.messages)
