"""Checks a reviewer's request against the ticket, and says exactly what it means."""

from functools import partial

from deskhand.contracts.enums import ActionMode, Stage
from deskhand.contracts.facts import Draft, Intent, Reply
from deskhand.contracts.payloads import ReviewerDecided
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets.action_consistency import refuse_contradiction
from deskhand.features.tickets.requests import Approve, Ask, Close, Decision, Edit
from deskhand.language.privacy.placeholders import has_placeholder
from deskhand.language.promises import says_done

CHANGED = (
    "The customer has written again, someone has decided, or the draft was withdrawn. "
    "Read the ticket first."
)
NO_TIME = 0.001
"""Stands for a stated time of zero, since zero seconds means that the time is not known."""
UNFILLED = "The text still has a [[placeholder]] for another customer's details. Fill it in first."


def interpret(ticket: TicketState, request: Decision, by: str | None = None) -> ReviewerDecided:
    """Return what a reviewer's request means for this ticket, or raise Conflict."""
    if request.round not in (None, ticket.round):
        raise Conflict(CHANGED)
    if ticket.stage is not Stage.NEEDS_HUMAN:
        raise Conflict(f"This ticket is not waiting for review: its stage is {ticket.stage}.")
    if ticket.taken_over_by and not isinstance(request, Close):
        raise Conflict(f"{ticket.taken_over_by} has this ticket in the helpdesk. Close it here.")
    draft = ticket.context.approvable
    if has_placeholder(_text_to_send(request, draft)):
        raise Conflict(UNFILLED)
    decided = partial(
        ReviewerDecided,
        round=ticket.round,
        decision=request.decision,
        by=by,
        seconds=max(request.seconds, NO_TIME) if "seconds" in request.model_fields_set else 0,
    )
    if isinstance(request, Ask):
        refuse_contradiction(ticket, request, None)
        question = Reply(text=request.reply, citations=(), automatic=False)
        return decided(reply=question, minor=False, intent=None)
    if isinstance(request, Approve):
        if draft is None:
            raise Conflict('This ticket has no draft to approve. Send a reply with "edit".')
        reply = Reply(text=draft.text, citations=draft.citations, automatic=False)
        return decided(reply=reply, minor=False, intent=None, act=_action_mode(ticket, request))
    if isinstance(request, Edit):
        mode = _action_mode(ticket, request)
        refuse_contradiction(ticket, request, mode)
        citations = draft.citations if draft and request.minor else ()
        corrects = "intent" in request.model_fields_set
        return decided(
            reply=Reply(text=request.reply, citations=citations, automatic=False),
            minor=request.minor,
            intent=Intent(label=request.intent, confidence=1) if corrects else None,
            articles=request.articles,
            act=mode,
        )
    return decided(reply=None, minor=False, intent=None)


def _text_to_send(request: Decision, draft: Draft | None) -> str:
    if isinstance(request, Edit | Ask):
        return request.reply
    return draft.text if draft and isinstance(request, Approve) else ""


def _action_mode(ticket: TicketState, request: Approve | Edit) -> ActionMode | None:
    """Return what is to become of the proposed action."""
    draft = ticket.context.approvable
    action = draft.action if draft else None
    wanted = request.action if isinstance(request, Edit) else True
    if wanted == "by_hand" and ticket.open_action:
        return ActionMode.RECORD
    if wanted == "earlier":
        if request.round is None:
            raise Conflict('To make an action from an earlier turn, send the ticket\'s "round".')
        action = ticket.open_action
    if action is None:
        if isinstance(request, Edit) and wanted:
            raise Conflict("This ticket's draft has no action.")
        return None
    if isinstance(request, Edit) and wanted is None:
        wanted = request.minor
        if not wanted and says_done(request.reply):
            raise Conflict(
                f'Your reply says that something was done. Add "action": true for the {action}, '
                '"by_hand" if you have made it yourself, or false.'
            )
    if not wanted:
        return None
    if ticket.has_unknown_outcome(action) and request.round is None:
        raise Conflict(
            f'The {action} may have been made. To repeat it, send the ticket\'s "round".'
        )
    return ActionMode.REPEAT if ticket.has_unknown_outcome(action) else ActionMode.PERFORM
