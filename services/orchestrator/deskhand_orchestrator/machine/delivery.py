"""Sends a reply to the customer: at once, or when its action is done."""

from datetime import timedelta

from deskhand.contracts.after_sales import Action, Effect
from deskhand.contracts.enums import EFFECTS, ActionMode, EffectState, HandoffReason
from deskhand.contracts.facts import Draft, Reply
from deskhand.contracts.payloads import ActionSettled, Payload, PerformAction
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.transitions import Trigger
from deskhand.contracts.waits import ActionWait, HeldReply
from deskhand_orchestrator.machine.inspection import inspect_sample
from deskhand_orchestrator.machine.update import TicketUpdate

SHOP_CALLS = 3
"""The most that one attempt makes: for the order, for an earlier outcome, and for the action."""
LONGEST_BACKOFF = 30


def send(
    update: TicketUpdate,
    reply: Reply,
    action: Action | None,
    approval: ActionMode | None = None,
    by: str | None = None,
) -> None:
    """Send the reply, or hold it and begin its action. `approval` is that of the reviewer `by`."""
    ticket = update.ticket
    if action is None:
        update.complete(reply, by)
        inspect_sample(update, reply)
        return
    ticket.move(Trigger.ACTION_STARTED)
    ticket.pending = ()
    held = HeldReply(
        reply=reply,
        action=action,
        mandate=approval or ActionMode.PERFORM,
        approved_at=update.now if approval else None,
        approved_by=by,
        confirmed=ticket.context.confirmed,
        turn=ticket.turn,
        asked_at=ticket.asked_at,
        until=update.now + timedelta(seconds=update.policy.budget),
    )
    _record(ticket, Effect(action=action, state=EffectState.PENDING))
    request_action(update, ActionWait(held=held, since=update.now, due_at=update.now))


def request_action(update: TicketUpdate, wait: ActionWait) -> None:
    """Ask the effects service for the action. Asking again is safe: it answers from its journal."""
    ticket, held = update.ticket, wait.held
    if update.now >= held.until:
        detail = "No confirmation came in time."
        _finish(update, held, Effect(action=held.action, state=EffectState.UNKNOWN, detail=detail))
        return
    overtaken = held.turn != ticket.turn or ticket.taken_over_by
    withdrawn = overtaken and held.mandate is not ActionMode.RECORD
    request = PerformAction(
        attempt=wait.attempt + 1,
        action=held.action,
        asked_at=held.asked_at,
        approved_at=held.approved_at,
        confirmed=held.confirmed,
        mandate=ActionMode.WITHDRAW if withdrawn else held.mandate,
    )
    timeout = timedelta(seconds=SHOP_CALLS * update.policy.shop.timeout)
    update.ask(wait, request, agent=EFFECTS, reply_by=min(update.now + timeout, held.until))


def handle_outcome(update: TicketUpdate, answer: Payload, *, late: bool) -> None:
    """Take the effects service's answer. A late one counts only if it says "done"."""
    effect = answer.effect if isinstance(answer, ActionSettled) else None
    wait = update.ticket.action_wait
    if effect and effect.state is EffectState.DONE:
        _record(update.ticket, effect)
        if wait and wait.held.action == effect.action:
            _finish(update, wait.held, effect)
    elif late or wait is None:
        return
    elif effect and effect.state is not EffectState.PENDING:
        _finish(update, wait.held, effect)
    else:
        backoff = timedelta(seconds=min(2 ** (wait.attempt - 1), LONGEST_BACKOFF))
        update.wait(wait, until=min(update.now + backoff, wait.held.until), id=None)


def _finish(update: TicketUpdate, held: HeldReply, effect: Effect) -> None:
    """Send the held reply if all went as planned, and otherwise hand the ticket off."""
    ticket, action = update.ticket, effect.action
    _record(ticket, effect)
    if ticket.taken_over_by:
        _finish_after_takeover(update, effect)
        return
    if held.turn != ticket.turn:  # the new turn has no draft, so offer the held one
        ticket.context.draft = Draft(
            text=held.reply.text,
            citations=held.reply.citations or (action.order_id,),
            language=None,
            action=None if effect.state is EffectState.DONE else action,
        )
    if effect.state is EffectState.REFUSED:
        update.hand_off(HandoffReason.ACTION_REFUSED, f"Nothing was done. {effect.detail}")
    elif effect.state is EffectState.UNKNOWN:
        detail = f"The {action} may or may not have been made. {effect.detail}"
        update.hand_off(HandoffReason.ACTION_UNKNOWN, f"{detail} Look in the shop first.")
    elif held.turn == ticket.turn:
        send(update, held.reply, None, by=held.approved_by)
    else:
        detail = f"The {action} was made. The customer wrote again before they were told."
        update.hand_off(HandoffReason.ACTION_OVERTAKEN, detail)


def _finish_after_takeover(update: TicketUpdate, effect: Effect) -> None:
    """Have a reviewer tell whoever took over of money that has moved, or they might pay again."""
    person = update.ticket.taken_over_by
    if effect.state is EffectState.REFUSED:
        update.close(HandoffReason.TAKEN_OVER, f"{person} has it in the helpdesk.")
        return
    update.ticket.context.draft = None
    done = effect.state is EffectState.DONE
    update.hand_off(
        HandoffReason.ACTION_OVERTAKEN if done else HandoffReason.ACTION_UNKNOWN,
        f"The {effect.action} {'was' if done else 'may have been'} made as {person} took over "
        "in the helpdesk. Tell them, and close this.",
    )


def _record(ticket: TicketState, effect: Effect) -> None:
    """Record what is known of an action. That it is done is final, and is told once."""
    if effect.action in ticket.done_actions:
        return
    others = (known for known in ticket.effects if known.action != effect.action)
    ticket.effects = (*others, effect)
    if effect.state is EffectState.DONE:
        ticket.untold += (effect,)
