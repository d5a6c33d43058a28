"""Acts on the waits whose deadlines have passed."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from deskhand.contracts.enums import HandoffReason
from deskhand.contracts.waits import ActionWait, InspectionWait, Pause, ReviewWait, StepWait
from deskhand_orchestrator.machine.delivery import request_action
from deskhand_orchestrator.machine.steps import PlanRunner
from deskhand_orchestrator.machine.update import TicketUpdate

NOTICED_LATE = timedelta(seconds=2)
"""A deadline that is noticed this late shows an outage or a backlog."""


@dataclass(frozen=True)
class DeadlineTick:
    """The event that makes a ticket act on its deadlines that have passed."""

    lost_before: datetime | None = None
    """Tasks from before this time are known to be lost. They are sent again at once."""


def handle_deadlines(update: TicketUpdate, event: DeadlineTick) -> None:
    """Hand off a ticket whose time budget is spent, or else act on each wait that is due."""
    ticket = update.ticket
    in_plan = not (ticket.stage.at_rest or ticket.action_wait)
    if in_plan and ticket.deadline and ticket.deadline <= update.now:
        steps = " and ".join(wait.step for wait in ticket.pending)
        update.hand_off(HandoffReason.OUT_OF_TIME, f"The time budget ran out, waiting for {steps}.")
        return
    for wait in ticket.pending:
        lost = event.lost_before is not None and wait.since < event.lost_before
        if wait not in ticket.pending or not (lost or wait.due_at <= update.now):
            continue
        match wait:
            case StepWait() if lost or wait.id is None:
                PlanRunner(update).resume(wait)
            case StepWait():
                PlanRunner(update).time_out(wait)
            case ActionWait():
                request_action(update, wait)
            case ReviewWait():
                update.ask_for_review(wait)
            case InspectionWait():
                update.stop_waiting(wait)
            case Pause():
                _end_pause(update, wait)


def _end_pause(update: TicketUpdate, pause: Pause) -> None:
    """Go on with the plan. After an outage, pause once more: a message may still be on the bus."""
    if update.now < pause.due_at:
        return
    if update.now > pause.due_at + NOTICED_LATE and not pause.retries:
        update.wait(pause, until=update.now + (pause.due_at - pause.since), retries=1)
        return
    update.stop_waiting(pause)
    PlanRunner(update).proceed()
