"""Decides whose approval an action needs: the customer's alone, or a reviewer's."""

from deskhand.contracts.after_sales import SURE, Claim
from deskhand.contracts.enums import Cue, HandoffReason
from deskhand.contracts.facts import Handoff
from deskhand.contracts.ticket import TicketState
from deskhand.features.shop.policy import needs_approval
from deskhand.infra.settings import Autonomy, Policy
from deskhand.language.action_mentions import reported_done


def reviewer_approval(ticket: TicketState, claim: Claim, policy: Policy) -> Handoff | None:
    """Return the hand-off for a granted claim, or None if the customer's yes is enough.

    Money goes out by the operator's limit, not by a proof, and only as a first answer.
    """
    draft = ticket.context.draft
    assert draft
    approving = f"Approving makes a {claim.action}."
    if claim.action is None:
        why = f"Deskhand cannot make this {claim.wish}. Decide, make it yourself, and say so."
    elif claim.confidence < SURE:
        why = f"{approving} This is a guess: check that it is what they mean."
    elif cause := needs_approval(claim.action, claim.order, policy.after_sales):
        why = f"{approving} {cause}"
    elif policy.autonomy is Autonomy.OFF:
        why = f"{approving} Automatic answers are off."
    elif not _is_fresh(ticket) or claim.action.kind in reported_done(draft.text):
        why = approving
    else:
        return None
    return Handoff(reason=HandoffReason.NEEDS_APPROVAL, detail=why)


def _is_fresh(ticket: TicketState) -> bool:
    """Return whether nobody has had a say yet, and agents have read every word of the request."""
    request = (message for message in ticket.exchange if Cue.CONSENTS not in message.cues)
    abridged = any(Cue.ABRIDGED in message.cues for message in request)
    cut_short = ticket.inquiry != "\n".join(ticket.unanswered(in_context=True))
    return not (ticket.decided or ticket.answers or abridged or cut_short)
