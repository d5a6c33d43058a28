"""Tells whether two pieces of evidence say the same thing."""

import re

from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Candidate
from deskhand.language.terms import words

SHARED_WORDING = 0.5


def agree(one: Candidate, other: Candidate) -> bool:
    """Return whether two candidates answer the same intent, or say much the same thing."""
    if (one.source, one.id) == (other.source, other.id) or _links(one, other) or _links(other, one):
        return True
    if one.intents and other.intents:
        return not set(one.intents).isdisjoint(other.intents)
    ours, theirs = _wording(one), _wording(other)
    return len(ours & theirs) > SHARED_WORDING * min(len(ours), len(theirs))


def _links(one: Candidate, other: Candidate) -> bool:
    """Return whether a past ticket's resolution links to an article, by its URL or by its id."""
    if (one.source, other.source) != (Source.HISTORY, Source.ARTICLE):
        return False
    link = re.escape(other.url) if other.url else f"/{re.escape(other.id)}"
    return any(re.search(rf"{link}(?![\w-])", passage.text) for passage in one.passages)


def _wording(candidate: Candidate) -> set[str]:
    return {word for passage in candidate.passages for word in words(passage.text)}
