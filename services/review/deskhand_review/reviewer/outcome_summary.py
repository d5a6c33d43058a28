"""Says in plain words why a ticket ended as it did, or where it stands."""

from collections.abc import Sequence

from deskhand.contracts.enums import Source, Stage
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import ReviewerDecided
from deskhand.contracts.ticket import TicketState
from deskhand_review.web.labels import NEVER_QUEUED, REASONS
from deskhand_review.web.translation import N_, Translator

_DECISIONS = {
    "approve": N_("{name} approved the draft."),
    "edit": N_("{name} sent an edited reply."),
    "ask": N_("{name} asked the customer a question."),
    "close": N_("{name} closed it without a reply."),
}
_SOURCES = {
    Source.ARTICLE: N_("Deskhand answered alone, from the article “{title}”, {sure} sure."),
    Source.HISTORY: N_("Deskhand answered alone, from the past ticket “{title}”, {sure} sure."),
    Source.ORDER: N_("Deskhand answered alone, from the order “{title}”, {sure} sure."),
}
_VERDICTS = {
    True: N_("The customer confirmed that it helped."),
    False: N_("The customer said that it did not help."),
    None: N_("The customer has not said whether it helped."),
}


def outcome_summary(
    ticket: TicketState, trail: Sequence[Envelope], translator: Translator
) -> list[str]:
    """Return the sentences that state the outcome, and then what led to it."""
    _, context = translator.gettext, ticket.context
    why = [_(REASONS[context.handoff.reason])] if context.handoff else []
    if ticket.expect:
        return [_("This was the trial of a labelled case, so nothing was sent."), *why]
    if ticket.stage is Stage.NEEDS_HUMAN:
        return [_("It waits for a person."), *why]
    if ticket.stage is Stage.ACTING:
        return [_("An action is under way. The reply is sent once the shop confirms it.")]
    if not ticket.stage.at_rest:
        return [_("The agents are still working on it.")]
    if context.handoff and context.handoff.reason in NEVER_QUEUED:
        return [_("Deskhand stepped back."), *why]
    answered = ticket.stage is Stage.COMPLETED and ticket.answers and not ticket.exchange
    verdict = [_(_VERDICTS[ticket.verdict_of_customer])] if answered else []
    if decided := _decision(ticket, trail):
        who = decided.by or _("A reviewer")
        asked = [_("Why a person was asked: {reason}", reason=reason) for reason in why]
        return [_(_DECISIONS[decided.decision], name=who), *asked, *verdict]
    if answered and context.arbitration:
        evidence, sure = context.winner.candidate, f"{context.confidence:.0%}"
        return [_(_SOURCES[evidence.source], title=evidence.title, sure=sure), *verdict]
    if context.question:
        return [_("Deskhand asked the customer which order they mean.")]
    return [_("Nothing more is to be done."), *verdict]


def _decision(ticket: TicketState, trail: Sequence[Envelope]) -> ReviewerDecided | None:
    """Return the decision that ended the latest turn, if a person made one."""
    last = next((m.payload for m in trail if m.msg_id in ticket.decided[-1:]), None)
    return last if isinstance(last, ReviewerDecided) and last.round + 1 == ticket.round else None
