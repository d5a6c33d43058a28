"""Gives a person every ticket on which more may have happened than a restored backup shows."""

from datetime import datetime

from deskhand.contracts.enums import EffectState, HandoffReason, Stage, Status
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import CustomerWrote
from deskhand_orchestrator.machine.compaction import compact
from deskhand_orchestrator.machine.update import TicketUpdate
from deskhand_orchestrator.policies.restore_warnings import MAY_BE_ANSWERED


def hand_off_after_restore(update: TicketUpdate, message: Envelope | None) -> None:
    """Hand off a ticket that was open in the backup, or whose message was waiting there.

    The message then counts as heard, and any decision from the backup comes too late.
    """
    ticket, restored_at = update.ticket, update.conditions.restored_at
    if restored_at is None or ticket.expect:
        return
    checked, ticket.restored_at = ticket.restored_at == restored_at, restored_at
    if not checked and ticket.status is Status.PROCESSING:
        _hold_open_ticket(update, restored_at)
    if message and message.timestamp < restored_at:
        _hold_message(update, message, restored_at)


def _hold_open_ticket(update: TicketUpdate, restored_at: datetime) -> None:
    ticket, context = update.ticket, update.ticket.context
    # A new round, so that a decision in the backup neither takes effect nor blocks the next one.
    ticket.decided += (derive_id(ticket.id, "restore", restored_at),)
    reason, detail = HandoffReason.RESTORED, MAY_BE_ANSWERED
    if wait := ticket.action_wait:
        detail += f" The {wait.held.action} was under way."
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
    update.hand_off(reason, detail)


def _hold_message(update: TicketUpdate, event: Envelope, restored_at: datetime) -> None:
    wrote = event.payload
    if not isinstance(wrote, CustomerWrote) or event.msg_id in update.ticket.heard:
        return
    ticket = update.ticket
    if not ticket.needs_no_answer(wrote):
        ticket.add_customer_message(event, wrote)
        compact(update, about=event.msg_id)
        ticket.in_review_since = min(ticket.in_review_since or restored_at, restored_at)
        update.hand_off(HandoffReason.RESTORED, MAY_BE_ANSWERED)
