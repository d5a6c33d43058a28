"""Identifiers of tickets and messages."""

import hashlib
import secrets
import time

AFTER_TRIALS = "01"
"""Sorts after every trial's id, and before every customer's ticket's."""
LESSON = "reviewed:"
"""The prefix of the ids of past tickets that were learnt from reviews."""
_ORDER = "order:"
ANY_ORDER = "order:*"
"""Stands for an article where answers about customers' own orders are counted."""


def new_id() -> str:
    """Return an unguessable id that sorts by the time it was made."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


def trial_id(*parts: object) -> str:
    """Return the id of a trial ticket, which no customer wrote. It sorts before theirs."""
    return "00" + derive_id(*parts)[2:]


def lesson_id(ticket_id: str, round: int) -> str:
    """Return the id of the past ticket that a review adds to the history."""
    return f"{LESSON}{ticket_id}:{round}"


def order_citation(order_id: str) -> str:
    """Return the citation of an order. Its prefix tells it from an article's."""
    return _ORDER + order_id


def cited_order(citation: str) -> str | None:
    """Return the id of the order that a citation names, if it names one."""
    return citation.removeprefix(_ORDER) if citation.startswith(_ORDER) else None


def stable_random(*parts: object) -> float:
    """Return a pseudo-random number from 0 to 1, which is the same for the same parts."""
    return int(derive_id(*parts)[:8], 16) / 2**32


def derive_id(*parts: object) -> str:
    """Return a digest of the parts as an id, so that work done twice is recognised as such."""
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=16).hexdigest()
