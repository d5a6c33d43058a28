"""Whether a finished draft may go to the customer with no person's approval."""

from deskhand.contracts.facts import Handoff
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import Author, HandoffReason, Source
from deskhand.settings import Autonomy, Policy


def reason_to_hand_off(ticket: TicketState, policy: Policy) -> Handoff | None:
    """The first objection to sending the draft, the one most useful to a reviewer first."""
    context = ticket.context
    draft, arbitration, intent = context.draft, context.arbitration, context.intent
    assert draft
    assert arbitration
    winner = arbitration.scores[0]
    cited_before = {citation for message in ticket.messages for citation in message.citations}
    replies = [message for message in ticket.messages if message.author is not Author.CUSTOMER]
    in_own_words = bool(replies) and not replies[-1].citations
    objections = (
        (
            bool(context.by_rules),
            HandoffReason.FALLBACK_USED,
            f"No agent could do the {' and '.join(context.by_rules)} step, so rules stood in.",
        ),
        (
            draft.language is None or context.language not in (None, draft.language),
            HandoffReason.WRONG_LANGUAGE,
            f"The draft is not wholly in the customer's language ({context.language}).",
        ),
        (
            not cited_before.isdisjoint(draft.citations)
            or (intent is not None and intent.label in ticket.answered_intents),
            HandoffReason.ALREADY_ANSWERED,
            "The customer has had this answer, and wrote again.",
        ),
        (arbitration.close_conflict, HandoffReason.CLOSE_CONFLICT, arbitration.reason),
        (
            winner.source is Source.HISTORY,
            HandoffReason.PAST_TICKET_TEXT,
            "The draft quotes another customer's ticket. Check it for personal details.",
        ),
        (
            winner.confidence < policy.min_confidence,
            HandoffReason.LOW_CONFIDENCE,
            f"The best evidence has confidence {winner.confidence:.2f}, "
            f"below {policy.min_confidence:.2f}.",
        ),
        (
            intent is not None and intent.label is None and intent.confidence > 0,
            HandoffReason.UNKNOWN_INTENT,
            "The question is unlike any labelled past ticket.",
        ),
        (
            ticket.in_review_since is not None or in_own_words,
            HandoffReason.ALREADY_IN_REVIEW,
            "A person is already handling this conversation.",
        ),
        (
            policy.autonomy is Autonomy.OFF,
            HandoffReason.AUTONOMY_OFF,
            "Nothing speaks against the draft, but automatic answers are off.",
        ),
    )
    return next(
        (Handoff(reason=why, detail=text) for holds, why, text in objections if holds), None
    )
