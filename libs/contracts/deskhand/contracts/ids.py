"""Identifiers of tickets and messages."""

import hashlib
import secrets
import time

AFTER_TRIALS = "01"
LESSON = "reviewed:"
_ORDER = "order:"
ANY_ORDER = "order:*"
"""Stands for an article where answers about customers' own orders are counted."""


def new_id() -> str:
    """An unguessable id that sorts by the time it was made."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


def trial_id(*parts: object) -> str:
    """The id of a ticket that no customer wrote. It sorts before all of theirs."""
    return "00" + derive_id(*parts)[2:]


def lesson_id(ticket_id: str, round: int) -> str:
    """Of the past ticket that a review leaves in the history."""
    return f"{LESSON}{ticket_id}:{round}"


def order_citation(order_id: str) -> str:
    """What a draft cites an order as, to tell it from an article."""
    return _ORDER + order_id


def cited_order(citation: str) -> str | None:
    return citation.removeprefix(_ORDER) if citation.startswith(_ORDER) else None


def chance(*parts: object) -> float:
    """From 0 to 1, as if drawn at random, but the same for the same parts."""
    return int(derive_id(*parts)[:8], 16) / 2**32


def derive_id(*parts: object) -> str:
    """The same id for the same parts, so that work done twice is recognised as such."""
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=16).hexdigest()
