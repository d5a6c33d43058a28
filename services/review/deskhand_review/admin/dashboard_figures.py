"""Computes the dashboard's figures from the running totals. No I/O."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from deskhand.contracts.enums import HandoffReason
from deskhand.features.dashboard.measures import (
    MILLIONTHS,
    Measure,
    TicketOutcome,
    handoff,
    percentile,
)
from deskhand.features.dashboard.totals import Interval


class Period(StrEnum):
    """A period that the dashboard can show."""

    DAY = "24h"
    WEEK = "7d"
    MONTH = "30d"
    QUARTER = "90d"

    @property
    def span(self) -> Interval:
        return Interval.HOUR if self is Period.DAY else Interval.DAY

    def starts(self, now: datetime) -> list[datetime]:
        """Return the start of each of its hours or days. The last is the one that is under way."""
        last = self.span.start(now)
        return [last - ago * self.span.length for ago in reversed(range(int(self[:-1])))]


@dataclass(frozen=True)
class Figures:
    """The figures of one hour or day, or of a whole period. A share of no tickets is None."""

    amounts: Counter[str]

    def count(self, *outcomes: TicketOutcome) -> int:
        return sum(self.amounts[outcome] for outcome in outcomes)

    @property
    def tickets(self) -> int:
        return self.count(*TicketOutcome)

    @property
    def finished(self) -> int:
        return self.tickets - self.count(TicketOutcome.WAITING)

    @property
    def success(self) -> float | None:
        """Return the share of finished tickets that a customer or a reviewer confirmed."""
        return _ratio(self.count(TicketOutcome.CONFIRMED, TicketOutcome.APPROVED), self.finished)

    @property
    def silent(self) -> float | None:
        return _ratio(self.count(TicketOutcome.SILENT), self.finished)

    @property
    def alone(self) -> float | None:
        return _ratio(self.amounts[Measure.ALONE], self.tickets)

    @property
    def median(self) -> float | None:
        return percentile(self.amounts, 0.5)

    @property
    def p95(self) -> float | None:
        return percentile(self.amounts, 0.95)

    @property
    def cost(self) -> float | None:
        return _ratio(self.amounts[Measure.MONEY] / MILLIONTHS, self.tickets)

    @property
    def tokens(self) -> float | None:
        return _ratio(self.amounts[Measure.TOKENS], self.tickets)

    @property
    def handoffs(self) -> list[tuple[HandoffReason, int]]:
        """Return the count of each hand-off reason, the commonest first."""
        counts = Counter({reason: self.amounts[handoff(reason)] for reason in HandoffReason})
        return (+counts).most_common()


@dataclass(frozen=True)
class TimeSeries:
    """A period's figures, step by step and as a whole."""

    steps: list[Figures]
    whole: Figures
    backlog: list[int]
    """The backlog at the end of each step. The last is the present one."""

    def of(self, figure: str) -> list[float | None]:
        """Return that property of each step."""
        return [getattr(step, figure) for step in self.steps]

    def counts(self, outcome: TicketOutcome) -> list[int]:
        return [step.count(outcome) for step in self.steps]


def time_series(
    starts: list[datetime], totals: Mapping[datetime, Counter[str]], backlog: int
) -> TimeSeries:
    """Return the figures of each step. Earlier backlogs are worked out from the present one."""
    steps = [Figures(totals.get(start) or Counter()) for start in starts]
    whole, backlogs = Counter[str](), []
    for step in reversed(steps):
        backlogs.append(max(0, backlog - whole[Measure.BACKLOG]))
        whole.update(step.amounts)
    return TimeSeries(steps, Figures(whole), backlogs[::-1])


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole > 0 else None
