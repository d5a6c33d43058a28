"""Checks that a reviewer's own words agree with what is done about the proposed action.

Rules cannot read every wording, so they only make the reviewer look again: `checked` overrides
them. What was really done is stated by a sentence that Deskhand adds.
"""

import re

from deskhand.contracts.after_sales import Action
from deskhand.contracts.enums import ActionKind, ActionMode
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets.requests import Ask, Edit
from deskhand.language import action_mentions
from deskhand.language.sentences import sentences

NOT_MADE = (
    "Your text speaks of a refund, replacement or coupon that would not be made. "
    "Change it, or mark it as checked if it is true."
)
NOT_AS_MADE = (
    "Your text names another sum, or may not agree with the action. The action would be made in "
    "full, whatever the text says. Change it, or mark it as checked if it is true."
)
_PAYS = (ActionMode.PERFORM, ActionMode.REPEAT)


class Disagreement(Conflict):
    """The text may contradict the action. The reviewer can insist."""


def refuse_contradiction(ticket: TicketState, request: Edit | Ask, mode: ActionMode | None) -> None:
    """Raise Disagreement if the text contradicts what is done, unless it is marked as checked."""
    if request.checked or not (ticket.open_action or ticket.effects):
        return
    text, action = _without_items(ticket, request.reply), ticket.open_action if mode else None
    if action_mentions.reported_done(text) - _kinds_made(ticket, action):
        raise Disagreement(NOT_MADE)
    if action and mode in _PAYS and action_mentions.other_amount(text, action.amount):
        raise Disagreement(NOT_AS_MADE)
    if isinstance(request, Edit) and request.action is not False:
        refuse_possible_contradiction(ticket, request.reply, mode)


def refuse_possible_contradiction(ticket: TicketState, text: str, mode: ActionMode | None) -> None:
    """Raise Disagreement if the reviewer's own sentences as much as suggest another outcome.

    The console always checks this. Over REST, a question or `"action": false` is taken as meant.
    """
    if not ticket.open_action:
        return
    draft, action = ticket.context.draft, ticket.open_action if mode else None
    drafted = set(sentences(draft.text)) if draft else set()
    own = _without_items(ticket, "\n".join(s for s in sentences(text) if s not in drafted))
    if action_mentions.suggested(own) - _kinds_made(ticket, action):
        raise Disagreement(NOT_MADE)
    if action and mode in _PAYS and action_mentions.limits(own, action.kind, action.amount):
        raise Disagreement(NOT_AS_MADE)


def _kinds_made(ticket: TicketState, now: Action | None) -> set[ActionKind]:
    return {action.kind for action in (*ticket.done_actions, now) if action}


def _without_items(ticket: TicketState, text: str) -> str:
    """Return the text without the order's number and items, such as "$50 gift voucher"."""
    claim = ticket.action_claim
    for name in (*claim.order.items, claim.order.id) if claim else ():
        text = re.sub(rf"(?<![\w.]){re.escape(name)}(?![a-z\d]|\.\d)", "it", text, flags=re.ASCII)
    return text
