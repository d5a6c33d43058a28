"""Identifiers of tickets and messages."""

import hashlib
import secrets
import time


def new_id() -> str:
    """An unguessable id that sorts by the time it was made."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


def derive_id(*parts: object) -> str:
    """The same id for the same parts, so that work done twice is recognised as such."""
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=16).hexdigest()
