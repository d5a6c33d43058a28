"""Proportions, with their confidence intervals."""

from collections.abc import Iterable
from typing import Self

from scipy.special import betaincinv

from deskhand.contracts.base import Contract

TAIL = 0.025


class Rate(Contract):
    """A proportion, with its 95% confidence interval."""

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
        """Return the share that is true, or None if there are no outcomes."""
        listed = list(outcomes)
        return cls.counted(sum(listed), len(listed)) if listed else None
