"""Judges how much a reviewer's decision says about the draft."""

from deskhand.contracts.payloads import ReviewerDecided
from deskhand.contracts.ticket import TicketState
from deskhand.language.terms import length, words

SKIMMED_WORDS_PER_SECOND = 15
"""About four times the pace of reading."""
KEPT_SHARE = 0.8


def upholds(decided: ReviewerDecided) -> bool:
    """Return whether the reviewer found the draft right."""
    return decided.decision == "approve" or decided.minor


def is_hurried(ticket: TicketState, decided: ReviewerDecided) -> bool:
    """Return whether a draft was upheld in less time than it and its question take to skim."""
    draft = ticket.context.draft
    if not (draft and decided.seconds and upholds(decided)):
        return False
    to_read = length(ticket.inquiry) + length(draft.text)
    return decided.seconds < to_read / SKIMMED_WORDS_PER_SECOND


def keeps_wording(ticket: TicketState, decided: ReviewerDecided) -> bool:
    """Return whether the reply that was sent still has what the draft took from its evidence."""
    context = ticket.context
    if not (context.draft and decided.reply):
        return False
    evidence = {word for one in context.winner.candidate.passages for word in words(one.text)}
    taken = evidence.intersection(words(context.draft.text))
    return len(taken.intersection(words(decided.reply.text))) >= KEPT_SHARE * len(taken)
