"""What comes from the customer's side: a message, feedback, or a person who takes over."""

from dataclasses import replace
from datetime import timedelta

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import (
    CustomerRated,
    CustomerWrote,
    PersonTookOver,
    TicketNoted,
)
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import Cue, HandoffReason, Stage, Status
from deskhand.services.orchestrator.compaction import compact, is_long
from deskhand.services.orchestrator.delivery import Delivery
from deskhand.services.orchestrator.scoring import score_complaint
from deskhand.services.orchestrator.steps import Steps
from deskhand.services.orchestrator.turn import SETTLING, Turn


def hear_customer(turn: Turn, steps: Steps, event: Envelope, wrote: CustomerWrote) -> None:
    ticket, before = turn.ticket, turn.ticket.messages
    offered, done = ticket.context, ticket.done
    confirms = Cue.CONSENTS in wrote.cues and _awaits_confirmation(ticket)
    if not ticket.hear(event, wrote):
        if ticket.stage is Stage.COMPLETED or ticket.taken_over_by:
            compact(turn, about=event.msg_id)
        elif is_long(ticket.messages):  # a machine's words push out no open question
            ticket.messages = before
        _take_note(turn, event, wrote)
        return
    compact(turn, about=event.msg_id)
    if Cue.COMPLAINT in wrote.cues and ticket.answers:
        _judge(turn, helped=False)
    if confirms:  # the yes is for that draft's action, so no agent is asked again
        ticket.context = replace(offered, reply=None, confirmed=True)
        ticket.stage, ticket.done = Stage.COMPLIANCE_CHECKED, done
    ticket.status = Status.PROCESSING
    ticket.deadline = turn.now + timedelta(seconds=turn.policy.budget)
    if ticket.held:
        return
    if wrote.settle:
        turn.pause(SETTLING, wrote.settle)
    else:
        steps.proceed()


def _awaits_confirmation(ticket: TicketState) -> bool:
    question = ticket.question if ticket.stage is Stage.WAITING_CUSTOMER else None
    return bool(question and question.offer)


def hear_feedback(turn: Turn, event: Envelope, rated: CustomerRated) -> None:
    turn.ticket.heard += (event.msg_id,)
    if turn.ticket.answers:
        turn.ticket.feedback = rated.feedback
        _judge(turn, helped=rated.feedback.helpful)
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


def _take_note(turn: Turn, event: Envelope, wrote: CustomerWrote) -> None:
    """Of a message that needs no answer. Whatever is under way goes on."""
    ticket = turn.ticket
    if ticket.status is Status.OPEN:
        turn.step_back(HandoffReason.AUTORESPONDER, "A machine wrote it, so it gets no reply.")
        return
    if not ticket.taken_over_by and (Cue.SOLVED in wrote.cues or Cue.THANKS in wrote.cues):
        _judge(turn, helped=True)
    turn.say(TicketNoted(), to=None, about=event.msg_id)


def _judge(turn: Turn, *, helped: bool) -> None:
    """Customers choose whether to speak, so praise proves nothing, and blame enters no bound."""
    ticket, basis = turn.ticket, turn.ticket.basis
    ticket.verdict_of_customer = helped
    if not helped and basis and basis.method:
        score_complaint(turn, basis)
        ticket.basis = None  # an answer is complained of once
