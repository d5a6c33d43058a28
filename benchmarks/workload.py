"""The coordination workload: intent, then knowledge and history together, reply, compliance.

Each step only digests its input, and is durable before the next. The result shows that all ran.
"""

import hashlib
import secrets
from typing import NamedTuple


class Result(NamedTuple):
    reply: str
    history: str


def new_ticket() -> str:
    return secrets.token_hex(150)


def step(name: str, text: str) -> str:
    """About 500 bytes that depend on the start of `text`."""
    return hashlib.shake_128(f"{name}:{text[:16]}".encode()).hexdigest(250)


def check(ticket: str, result: Result) -> None:
    intent = step("intent", ticket)
    if result != (step("reply", step("knowledge", intent)), step("history", intent)):
        raise AssertionError(f"wrong result for the ticket {ticket[:16]}")
