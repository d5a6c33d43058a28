"""The names of the running totals. None of them says anything about a customer."""

import math
from collections.abc import Mapping
from enum import StrEnum, auto

from deskhand.contracts.enums import HandoffReason

MILLIONTHS = 1_000_000
BANDS_PER_DOUBLING = 4
"""Each band of response times is 19% wider than the one before."""
_BAND = "band:"


class TicketOutcome(StrEnum):
    """Where a ticket at rest stands. It has exactly one, which later events may change."""

    CONFIRMED = auto()
    """The customer gave thanks or good feedback."""
    APPROVED = auto()
    """A reviewer upheld the draft, and the customer has not said whether it helped."""
    SILENT = auto()
    """It was answered automatically, and nobody has said whether that helped."""
    REWRITTEN = auto()
    """A reviewer answered in their own words."""
    UNHELPFUL = auto()
    """The customer said that the answer did not help."""
    UNANSWERED = auto()
    """It was closed with no reply, or a person took it over in the helpdesk."""
    WAITING = auto()
    """For a person, or for the customer's answer to a question."""


class Measure(StrEnum):
    """The name of a running total."""

    ALONE = auto()
    """Tickets that were answered with no person asked."""
    MONEY = auto()
    """In millionths."""
    TOKENS = auto()
    BACKLOG = auto()
    """By how much the number of tickets that wait for a person has grown."""


def handoff(reason: HandoffReason) -> str:
    """Return the name of the total of hand-offs for this reason."""
    return f"handoff:{reason}"


def band(seconds: float) -> str:
    """Return the name of the total that counts responses which took about this long."""
    milliseconds = max(1, seconds * 1000)
    return f"{_BAND}{math.floor(BANDS_PER_DOUBLING * math.log2(milliseconds))}"


def percentile(amounts: Mapping[str, int], share: float) -> float | None:
    """Return the seconds within which that share of the responses came, if there were any."""
    bands = sorted(
        (int(name.removeprefix(_BAND)), count)
        for name, count in amounts.items()
        if name.startswith(_BAND) and count > 0
    )
    rank = share * sum(count for _, count in bands)
    for number, count in bands:
        if rank <= count:
            return math.exp2((number + rank / count) / BANDS_PER_DOUBLING) / 1000
        rank -= count
    return None
