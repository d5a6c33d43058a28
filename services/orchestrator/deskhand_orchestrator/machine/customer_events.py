"""What comes from the customer's side: a message, feedback, or a person who takes over."""

from dataclasses import replace
from datetime import timedelta

from deskhand.contracts.enums import Cue, HandoffReason, Stage, Status
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import (
    CustomerRated,
    CustomerWrote,
    PersonTookOver,
    TicketNoted,
)
from deskhand.contracts.ticket import TicketState
from deskhand_orchestrator.machine.compaction import compact, is_long
from deskhand_orchestrator.machine.delivery import Delivery
from deskhand_orchestrator.machine.scoring import score_complaint
from deskhand_orchestrator.machine.steps import Steps
from deskhand_orchestrator.machine.update import SETTLING, TicketUpdate


def handle_message(
    update: TicketUpdate, steps: Steps, event: Envelope, wrote: CustomerWrote
) -> None:
    ticket, before = update.ticket, update.ticket.messages
    offered, done = ticket.context, ticket.done
    confirms = Cue.CONSENTS in wrote.cues and _awaits_confirmation(ticket)
    if not ticket.hear(event, wrote):
        if ticket.stage is Stage.COMPLETED or ticket.taken_over_by:
            compact(update, about=event.msg_id)
        elif is_long(ticket.messages):  # a machine's words push out no open question
            ticket.messages = before
        _take_note(update, event, wrote)
        return
    compact(update, about=event.msg_id)
    if Cue.COMPLAINT in wrote.cues and ticket.answers:
        _judge(update, helped=False)
    if confirms:  # the yes is for that draft's action, so no agent is asked again
        ticket.context = replace(offered, reply=None, confirmed=True)
        ticket.stage, ticket.done = Stage.COMPLIANCE_CHECKED, done
    ticket.status = Status.PROCESSING
    ticket.deadline = update.now + timedelta(seconds=update.policy.budget)
    if ticket.held:
        return
    if wrote.settle:
        update.pause(SETTLING, wrote.settle)
    else:
        steps.proceed()


def _awaits_confirmation(ticket: TicketState) -> bool:
    question = ticket.question if ticket.stage is Stage.WAITING_CUSTOMER else None
    return bool(question and question.offer)


def handle_feedback(update: TicketUpdate, event: Envelope, rated: CustomerRated) -> None:
    update.ticket.heard += (event.msg_id,)
    if update.ticket.answers:
        update.ticket.feedback = rated.feedback
        _judge(update, helped=rated.feedback.helpful)
    update.say(TicketNoted(), to=None, about=event.msg_id)


def hand_over(
    update: TicketUpdate, delivery: Delivery, event: Envelope, taken: PersonTookOver
) -> None:
    """An action that is under way is withdrawn first."""
    ticket = update.ticket
    ticket.heard += (event.msg_id,)
    if ticket.taken_over_by:
        return
    ticket.taken_over_by = taken.by
    if ticket.held:
        delivery.ask_for_action(ticket.pending[0])
    elif ticket.status is Status.PROCESSING:
        update.step_back(HandoffReason.TAKEN_OVER, f"{taken.by} has it in the helpdesk.")
    else:
        update.say(TicketNoted(), to=None, about=event.msg_id)


def _take_note(update: TicketUpdate, event: Envelope, wrote: CustomerWrote) -> None:
    """Of a message that needs no answer. Whatever is under way goes on."""
    ticket = update.ticket
    if ticket.status is Status.OPEN:
        update.step_back(HandoffReason.AUTORESPONDER, "A machine wrote it, so it gets no reply.")
        return
    if not ticket.taken_over_by and (Cue.SOLVED in wrote.cues or Cue.THANKS in wrote.cues):
        _judge(update, helped=True)
    update.say(TicketNoted(), to=None, about=event.msg_id)


def _judge(update: TicketUpdate, *, helped: bool) -> None:
    """Customers choose whether to speak, so praise proves nothing, and blame enters no bound."""
    ticket, basis = update.ticket, update.ticket.basis
    ticket.verdict_of_customer = helped
    if not helped and basis and basis.method:
        score_complaint(update, basis)
        ticket.basis = None  # an answer is complained of once
