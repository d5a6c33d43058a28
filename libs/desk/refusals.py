"""Why the desk turns a request down. Nothing has changed when one of these is raised."""

from collections.abc import Mapping
from typing import ClassVar


class Refusal(Exception):
    """The message is written for the caller."""

    status: ClassVar[int]
    headers: ClassVar[Mapping[str, str]] = {}


class UnknownTicket(Refusal):
    status = 404

    def __init__(self) -> None:
        super().__init__("There is no ticket with this id.")


class Conflict(Refusal):
    """The ticket is not in a state that allows this."""

    status = 409


class KeyReused(Refusal):
    status = 422

    def __init__(self) -> None:
        super().__init__("This Idempotency-Key was used for a different request. Use a new key.")


class Backlogged(Refusal):
    status = 429
    headers: ClassVar[Mapping[str, str]] = {"Retry-After": "5"}

    def __init__(self, limit: int) -> None:
        super().__init__(f"{limit:,} messages are waiting, which is the limit. Try again shortly.")
