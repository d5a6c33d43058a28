"""Handles what comes from the customer's side: a message, feedback, or a person who takes over."""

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
from deskhand.contracts.transitions import Trigger
from deskhand_orchestrator.machine.compaction import compact, is_long
from deskhand_orchestrator.machine.delivery import request_action
from deskhand_orchestrator.machine.scoring import score_complaint
from deskhand_orchestrator.machine.steps import PlanRunner
from deskhand_orchestrator.machine.update import TicketUpdate

_UNSOLVED = (
    HandoffReason.ALREADY_ANSWERED,
    HandoffReason.NO_EVIDENCE,
    HandoffReason.UNKNOWN_INTENT,
    HandoffReason.ASKED_FOR_PERSON,
)


def handle_message(update: TicketUpdate, event: Envelope, wrote: CustomerWrote) -> None:
    """Begin a new turn, unless the message needs no answer."""
    ticket, before = update.ticket, update.ticket.messages
    offered, done = ticket.context, ticket.done
    confirms = _confirms_offer(ticket, wrote)
    if not ticket.add_customer_message(event, wrote):
        if ticket.stage is Stage.COMPLETED or ticket.taken_over_by:
            compact(update, about=event.msg_id)
        elif is_long(ticket.messages):  # a machine's words push out no open question
            ticket.messages = before
        _take_note(update, event, wrote)
        return
    compact(update, about=event.msg_id)
    if Cue.COMPLAINT in wrote.cues and ticket.answers:
        _record_verdict(update, helped=False)
    ticket.move(Trigger.WORK_STARTED)
    ticket.deadline = update.now + timedelta(seconds=update.policy.budget)
    pause = wrote.settle
    if confirms:  # the yes is for that draft's action, so no agent is asked again
        ticket.context, ticket.done = replace(offered, reply=None, confirmed=True), done
        ticket.move(Trigger.CUSTOMER_CONFIRMED)
        pause += update.policy.conversation.action_pause
    if ticket.action_wait:
        return
    if pause:
        update.pause(pause)
    else:
        PlanRunner(update).proceed()


def _confirms_offer(ticket: TicketState, wrote: CustomerWrote) -> bool:
    question = ticket.question if ticket.stage is Stage.WAITING_CUSTOMER else None
    is_current = question and question.offer and question.at == wrote.responds_to
    return bool(is_current) and Cue.CONSENTS in wrote.cues


def handle_feedback(update: TicketUpdate, event: Envelope, rated: CustomerRated) -> None:
    """Record the customer's rating of the latest answer."""
    update.ticket.heard += (event.msg_id,)
    if update.ticket.answers:
        update.ticket.feedback = rated.feedback
        _record_verdict(update, helped=rated.feedback.helpful)
    update.say(TicketNoted(), to=None, about=event.msg_id)


def handle_takeover(update: TicketUpdate, event: Envelope, taken: PersonTookOver) -> None:
    """Leave the ticket to a person in the helpdesk. An action under way is withdrawn first."""
    ticket = update.ticket
    ticket.heard += (event.msg_id,)
    if ticket.taken_over_by:
        return
    ticket.taken_over_by = taken.by
    if wait := ticket.action_wait:
        request_action(update, wait)
    elif ticket.status is Status.PROCESSING:
        update.close(HandoffReason.TAKEN_OVER, f"{taken.by} has it in the helpdesk.")
    else:
        update.say(TicketNoted(), to=None, about=event.msg_id)


def _take_note(update: TicketUpdate, event: Envelope, wrote: CustomerWrote) -> None:
    """Handle a message that needs no answer. Whatever is under way goes on."""
    ticket = update.ticket
    if ticket.status is Status.OPEN:
        update.close(HandoffReason.AUTORESPONDER, "A machine wrote it, so it gets no reply.")
        return
    if not ticket.taken_over_by and (Cue.SOLVED in wrote.cues or Cue.THANKS in wrote.cues):
        _record_verdict(update, helped=True)
    update.say(TicketNoted(), to=None, about=event.msg_id)


def count_unsolved(update: TicketUpdate) -> None:
    """Count a complaint if the customer came back on an automatic answer, and needs a person.

    Complaints cannot be listed by their words. A remark for which the agents find the same answer,
    or none, is one.
    """
    ticket, basis, handoff = update.ticket, update.ticket.basis, update.ticket.context.handoff
    if not (basis and basis.method and handoff and handoff.reason in _UNSOLVED):
        return
    if any(cue in (Cue.REMARK, Cue.WANTS_PERSON) for one in ticket.latest for cue in one.cues):
        score_complaint(update, basis)
        ticket.basis = None


def _record_verdict(update: TicketUpdate, *, helped: bool) -> None:
    """Record the customer's verdict. They choose whether to speak, so it enters no bound."""
    ticket, basis = update.ticket, update.ticket.basis
    ticket.verdict_of_customer = helped
    if not helped and basis and basis.method:
        score_complaint(update, basis)
        ticket.basis = None  # an answer is complained of once
