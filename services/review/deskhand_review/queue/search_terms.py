"""The search terms of a waiting ticket: its words, its reason and its intent."""

from deskhand.contracts.ids import derive_id
from deskhand.language.terms import words

OPENING_LENGTH = 400
"""How much of a ticket's subject and first message is searched."""
MAX_INDEXED_WORDS = 64
MAX_QUERY_WORDS = 8


def terms_of(text: str, reason: str | None, intent: str | None, *, most: int) -> set[int]:
    """Return the terms as hashes, which keep the index small and free of customers' text."""
    named = [("word", word) for word in dict.fromkeys(words(text))][:most]
    named += [(kind, value) for kind, value in (("reason", reason), ("intent", intent)) if value]
    return {int(derive_id(kind, value)[:15], 16) for kind, value in named}
