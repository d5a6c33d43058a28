"""Finds the reasons for a person in the conversation itself, whatever the agents say."""

from deskhand.contracts.enums import Author, Cue, HandoffReason
from deskhand.contracts.facts import Handoff
from deskhand.contracts.ticket import TicketState

OTHER_CUSTOMERS_TEXT = "The draft quotes another customer's ticket. Check it for personal details."

_ESCALATIONS = {
    Cue.WANTS_PERSON: Handoff(
        reason=HandoffReason.ASKED_FOR_PERSON, detail="The customer asks for a person."
    ),
    Cue.COMPLAINT: Handoff(
        reason=HandoffReason.DID_NOT_HELP, detail="The customer says that the answer did not help."
    ),
    Cue.SOUNDS_AUTOMATIC: Handoff(
        reason=HandoffReason.SOUNDS_AUTOMATIC,
        detail="It reads like an autoresponder or a bounce. If it is one, close it with no reply.",
    ),
    Cue.NO_TEXT: Handoff(
        reason=HandoffReason.NO_TEXT,
        detail="The message has no text of its own. Look for an attachment where it was sent.",
    ),
    Cue.OVER_CAP: Handoff(
        reason=HandoffReason.TOO_MANY_REPLIES,
        detail="This customer has had their share of automatic replies. It may be a machine.",
    ),
    Cue.OVERFLOW: Handoff(
        reason=HandoffReason.OVER_BUDGET, detail="The customer wrote more than agents can read."
    ),
}


def escalation(ticket: TicketState) -> Handoff | None:
    """Return the hand-off that the customer's latest messages call for, if any."""
    cues = {cue for message in ticket.latest for cue in message.cues}
    if not (cues or ticket.sent):
        return None
    if not ticket.answers:
        cues.discard(Cue.COMPLAINT)
    called_for = (handoff for cue, handoff in _ESCALATIONS.items() if cue in cues)
    return next(called_for, None) or _unconfirmed_offer(ticket)


def _unconfirmed_offer(ticket: TicketState) -> Handoff | None:
    question = ticket.question
    if not (question and question.offer) or ticket.context.confirmed:
        return None
    detail = f"The customer was offered a {question.offer}, and gave no plain yes in time."
    return Handoff(reason=HandoffReason.NOT_CONFIRMED, detail=detail)


def is_with_a_person(ticket: TicketState) -> bool:
    """Return whether an earlier message waits for review, or this one responds to a person."""
    if ticket.in_review_since or not ticket.sent:
        return ticket.in_review_since is not None
    exchange, answers = ticket.exchange, ticket.answers
    if any(m.author is Author.REVIEWER and not m.options for m in exchange):
        return True
    is_new = any(Cue.NEW_QUESTION in message.cues for message in exchange)
    if is_new or not answers:
        return False
    return not answers[-1].citations or any(Cue.FOLLOWS_OFFER in m.cues for m in exchange)
