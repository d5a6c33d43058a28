"""Shares, with how far chance may have moved them."""

from collections.abc import Iterable
from typing import Self

from scipy.special import betaincinv

from deskhand.contracts.base import Contract

TAIL = 0.025


class Rate(Contract):
    value: float
    low: float
    high: float
    """With `low`, the exact (Clopper-Pearson) 95% interval."""
    count: int
    of: int

    @classmethod
    def counted(cls, count: int, of: int) -> Self:
        low = betaincinv(count, of - count + 1, TAIL) if count else 0
        high = betaincinv(count + 1, of - count, 1 - TAIL) if count < of else 1
        return cls(value=count / of, low=low, high=high, count=count, of=of)

    @classmethod
    def among(cls, outcomes: Iterable[bool]) -> Self | None:
        """The share that is true, or None of nothing."""
        listed = list(outcomes)
        return cls.counted(sum(listed), len(listed)) if listed else None
