"""What a waiting ticket can be found by: its words, its reason and its intent."""

from deskhand.contracts.ids import derive_id
from deskhand.language.terms import words

OPENING_LENGTH = 400
"""How much of a ticket's subject and first message is searched."""
MOST_WORDS = 64
MOST_WORDS_ASKED = 8


def terms_of(text: str, reason: str | None, intent: str | None, *, most: int) -> set[int]:
    """Hashed, which keeps the index small and free of customers' text."""
    named = [("word", word) for word in dict.fromkeys(words(text))][:most]
    named += [(kind, value) for kind, value in (("reason", reason), ("intent", intent)) if value]
    return {int(derive_id(kind, value)[:15], 16) for kind, value in named}
