"""Gives a person every ticket on which more may have happened than a restored backup shows."""

from datetime import datetime

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import EffectState, HandoffReason, Stage, Status
from deskhand.services.orchestrator.compaction import compact
from deskhand.services.orchestrator.machine import Event, Outcome
from deskhand.services.orchestrator.restore_warnings import MAY_BE_ANSWERED
from deskhand.services.orchestrator.turn import Turn
from deskhand.settings import Policy


def hold(
    ticket: TicketState, event: Event, restored_at: datetime | None, now: datetime, policy: Policy
) -> Outcome:
    """Hand off a ticket that was open in the backup, or whose message was waiting there.

    Call it before `advance`, which then finds the message heard and any old decision too late.
    """
    if restored_at is None or ticket.expect:
        return Outcome(ticket, [])
    turn = Turn(ticket.fork(), now, policy)
    turn.ticket.restored_at = restored_at
    if ticket.restored_at != restored_at and ticket.status is Status.PROCESSING:
        _hold_open_ticket(turn, restored_at)
    if isinstance(event, Envelope) and event.timestamp < restored_at:
        _hold_message(turn, event, restored_at)
    return Outcome(turn.ticket, turn.messages)


def _hold_open_ticket(turn: Turn, restored_at: datetime) -> None:
    ticket, context = turn.ticket, turn.ticket.context
    # A new round, so that a decision in the backup neither takes effect nor blocks the next one.
    ticket.decided += (derive_id(ticket.id, "restore", restored_at),)
    reason, detail = HandoffReason.RESTORED, MAY_BE_ANSWERED
    if ticket.held:
        detail += f" The {ticket.held.action} was under way."
        unknown = {"state": EffectState.UNKNOWN, "detail": "It was under way in the backup."}
        ticket.effects = tuple(
            effect.model_copy(update=unknown) if effect.state is EffectState.PENDING else effect
            for effect in ticket.effects
        )
    elif ticket.stage is Stage.NEEDS_HUMAN and context.handoff:
        reason, detail = context.handoff.reason, context.handoff.detail
    else:
        context.draft = None  # it is unchecked, or has been sent as a question
    context.reply = None
    ticket.in_review_since = min(ticket.in_review_since or restored_at, restored_at)
    turn.hand_off(reason, detail)


def _hold_message(turn: Turn, event: Envelope, restored_at: datetime) -> None:
    wrote = event.payload
    if not isinstance(wrote, CustomerWrote) or event.msg_id in turn.ticket.heard:
        return
    ticket = turn.ticket.fork()
    if ticket.hear(event, wrote):  # or it needs no answer, and takes its usual course
        turn.ticket = ticket
        compact(turn, about=event.msg_id)
        ticket.in_review_since = min(ticket.in_review_since or restored_at, restored_at)
        turn.hand_off(HandoffReason.RESTORED, MAY_BE_ANSWERED)
