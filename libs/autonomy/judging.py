"""What makes a draft right, when a labelled case stands in for the reviewer."""

from collections.abc import Collection

from deskhand.contracts.documents import Expectation
from deskhand.contracts.facts import Intent


def is_right(expect: Expectation, intent: Intent | None, citations: Collection[str]) -> bool | None:
    """By the articles if the case names them, or else by the intent. None if it has neither."""
    if expect.judges("articles"):
        return any(article in citations for article in expect.articles)
    if expect.judges("intent"):
        return bool(expect.intent and intent and intent.label == expect.intent)
    return None
