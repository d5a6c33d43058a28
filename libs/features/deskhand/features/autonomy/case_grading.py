"""Grades a draft against a labelled case, which stands in for the reviewer."""

from deskhand.contracts.documents import Expectation
from deskhand.contracts.ticket import Context


def can_judge(expect: Expectation) -> bool:
    """Return whether the case says enough to grade a draft."""
    return expect.judges("articles") or expect.judges("intent")


def is_right(expect: Expectation, context: Context) -> bool | None:
    """Return whether there is a draft and it is right, or None if the case cannot tell.

    An intent alone can judge only evidence that says which intents it answers.
    """
    if not can_judge(expect):
        return None
    if not (context.draft and context.arbitration):
        return False
    if expect.judges("articles"):
        return any(article in context.draft.citations for article in expect.articles)
    answers = context.winner.candidate.intents
    return expect.intent in answers if answers else None
