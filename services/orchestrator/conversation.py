"""What comes from the customer's side: a message, feedback, or a person who takes over."""

from datetime import timedelta

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import CustomerRated, CustomerWrote, PersonTookOver, TicketNoted
from deskhand.contracts.vocabulary import Cue, HandoffReason, Status
from deskhand.services.orchestrator.delivery import Delivery
from deskhand.services.orchestrator.steps import Steps
from deskhand.services.orchestrator.turn import Turn


def hear_customer(turn: Turn, steps: Steps, event: Envelope, wrote: CustomerWrote) -> None:
    ticket = turn.ticket
    if not ticket.hear(event, wrote):
        if len(ticket.messages) == 1:
            turn.step_back(HandoffReason.AUTORESPONDER, "A machine wrote it, so it gets no reply.")
            return
        if Cue.THANKS in wrote.cues and not ticket.taken_over_by:
            ticket.verdict_of_customer = True
        turn.say(TicketNoted(), to=None, about=event.msg_id)
        return
    ticket.status = Status.PROCESSING
    ticket.deadline = turn.now + timedelta(seconds=turn.policy.budget)
    if not ticket.held:
        steps.proceed()


def hear_feedback(turn: Turn, event: Envelope, rated: CustomerRated) -> None:
    ticket = turn.ticket
    ticket.heard += (event.msg_id,)
    ticket.feedback, ticket.verdict_of_customer = rated.feedback, rated.feedback.helpful
    turn.say(TicketNoted(), to=None, about=event.msg_id)


def give_way(turn: Turn, delivery: Delivery, event: Envelope, taken: PersonTookOver) -> None:
    """An action that is under way is withdrawn first."""
    ticket = turn.ticket
    ticket.heard += (event.msg_id,)
    if ticket.taken_over_by:
        return
    ticket.taken_over_by = taken.by
    if ticket.held:
        delivery.ask_for_action(ticket.pending[0])
    elif ticket.status is Status.PROCESSING:
        turn.step_back(HandoffReason.TAKEN_OVER, f"{taken.by} has it in the helpdesk.")
    else:
        turn.say(TicketNoted(), to=None, about=event.msg_id)
