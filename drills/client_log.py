"""The client's log of what the API told it, which is all that it knows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

type Json = Mapping[str, Any]

AT_REST = ("needs_human", "waiting_customer", "completed")


class Reply(NamedTuple):
    turn: int
    """How many customer messages came before it."""
    text: str


class Verdict(Enum):
    ACCEPTED = auto()
    REFUSED = auto()
    UNKNOWN = auto()
    """Refused on a retry, perhaps because its own first attempt had been stored."""


class Decision(NamedTuple):
    turn: int
    reply: str | None
    """None closes the ticket."""
    verdict: Verdict


class Refund(NamedTuple):
    order: str
    asked: bool
    """The ticket showed it among its actions: it was approved, or needed no approval."""


@dataclass
class Conversation:
    """One ticket, from the moment that it was accepted."""

    ticket_id: str
    messages: list[str]
    """The customer's messages that were accepted. No two are alike."""
    replies: set[Reply] = field(default_factory=set)
    """Every reply that any response showed."""
    decisions: list[Decision] = field(default_factory=list)
    refund: Refund | None = None
    overdue: bool = False
    """The client gave up waiting."""


def replies_in(messages: Iterable[Json]) -> Iterator[Reply]:
    """Yield the replies among a ticket's `messages`, in order."""
    turn = 0
    for message in messages:
        if message["author"] == "customer":
            turn += 1
        else:
            yield Reply(turn, message["text"])
