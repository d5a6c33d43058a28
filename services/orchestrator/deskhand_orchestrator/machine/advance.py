"""The ticket state machine: (state, event, conditions) -> (state, messages), with no I/O.

An event that was already applied, or that answers a task nobody waits for, changes nothing. That
is what makes at-least-once delivery take effect exactly once. The stages are in
`deskhand.contracts.transitions`, and what a ticket can wait for is in `deskhand.contracts.waits`.
"""

from typing import NamedTuple

from deskhand.contracts.enums import ORCHESTRATOR, HandoffReason
from deskhand.contracts.envelope import Envelope, strictly_after
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import (
    ActionSettled,
    CustomerRated,
    CustomerWrote,
    Failed,
    IntentProposed,
    PersonTookOver,
    ReviewerDecided,
    ReviewQueued,
)
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.waits import ActionWait, InspectionWait, ReviewWait, StepWait, Wait
from deskhand_orchestrator.machine import customer_events, delivery, inspection, system_events
from deskhand_orchestrator.machine.after_restore import hand_off_after_restore
from deskhand_orchestrator.machine.conclusion import conclude
from deskhand_orchestrator.machine.conditions import Conditions
from deskhand_orchestrator.machine.deadlines import DeadlineTick, handle_deadlines
from deskhand_orchestrator.machine.evidence import handle_intent_proposal
from deskhand_orchestrator.machine.review_events import handle_decision
from deskhand_orchestrator.machine.steps import PlanRunner
from deskhand_orchestrator.machine.update import TicketUpdate

type Event = Envelope | DeadlineTick


class AdvanceResult(NamedTuple):
    """A ticket's new state, and the messages to publish once it is committed."""

    ticket: TicketState
    messages: list[Envelope]


def advance(ticket: TicketState, event: Event, conditions: Conditions) -> AdvanceResult:
    """Apply one event to a copy of the ticket, and return that with the messages to publish."""
    message = event if isinstance(event, Envelope) else None
    now = strictly_after(message.timestamp, conditions.now) if message else conditions.now
    update = TicketUpdate(ticket.copy(), conditions, now)
    ticket = update.ticket

    hand_off_after_restore(update, message)
    system_events.retract_outdated_draft(update)
    system_events.restart_after_rollback(update)

    if isinstance(event, DeadlineTick):
        handle_deadlines(update, event)
    elif event.msg_id not in ticket.heard:
        _count_cost(update, event)
        if ORCHESTRATOR in event.receivers:
            _handle_message(update, event)

    if not (ticket.stage.at_rest or ticket.pending) and ticket.context.draft:
        conclude(update)
    customer_events.count_unsolved(update)
    if isinstance(event, DeadlineTick):
        system_events.close_if_silent(update)
    return AdvanceResult(ticket, update.messages)


def abandon(ticket: TicketState, conditions: Conditions, cause: str) -> AdvanceResult:
    """Give a ticket to a person because `advance` raised an error on it."""
    update = TicketUpdate(ticket.copy(), conditions, conditions.now)
    update.hand_off(HandoffReason.STEP_FAILED, f"The orchestrator failed with {cause}.")
    return AdvanceResult(update.ticket, update.messages)


def _handle_message(update: TicketUpdate, event: Envelope) -> None:
    match event.payload:
        case CustomerWrote() as wrote:
            customer_events.handle_message(update, event, wrote)
        case ReviewerDecided() as decided:
            handle_decision(update, event, decided)
        case _ if wait := update.ticket.waiting_for(event):
            _handle_answer(update, wait, event)
        case ActionSettled() as late:
            delivery.handle_outcome(update, late, late=True)
        case CustomerRated() as rated:
            customer_events.handle_feedback(update, event, rated)
        case PersonTookOver() as taken:
            customer_events.handle_takeover(update, event, taken)


def _handle_answer(update: TicketUpdate, wait: Wait, event: Envelope) -> None:
    match wait, event.payload:
        case StepWait() as step, Failed() as failure if failure.code.is_storm:
            PlanRunner(update).stop_storm(step, failure)  # any agent in the chain may raise it
        case _ if event.sender != wait.agent:
            pass
        case StepWait(), IntentProposed() as proposal:
            handle_intent_proposal(update, event, proposal)
        case StepWait() as step, answer:
            PlanRunner(update).take_answer(step, answer, event.method)
        case ActionWait(), answer:
            delivery.handle_outcome(update, answer, late=False)
        case InspectionWait(), answer:
            inspection.handle_result(update, wait, answer)
        case ReviewWait(), ReviewQueued():  # after any other answer, it is asked again
            update.stop_waiting(wait)


def _count_cost(update: TicketUpdate, event: Envelope) -> None:
    """Add the answer's model calls. Those of a late or repeated task were paid for too."""
    ticket = update.ticket
    if (
        event.calls
        and (bill := derive_id(event.msg_id, event.calls[0].started_at)) not in ticket.heard
    ):
        ticket.heard += (bill,)
        ticket.cost = ticket.cost.with_calls(event.calls)
        ticket.context.calls += len(event.calls)
