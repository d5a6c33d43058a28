"""The geometry of charts, in percent of the plot from its top left. Templates draw it as SVG."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LINES = 4
"""The number of grid lines above the base line."""
FEW = 10


class Axis(NamedTuple):
    """A vertical axis from zero, with `LINES` grid lines `step` apart."""

    step: float

    @classmethod
    def reaching(cls, values: Iterable[float | None], *, least_step: float) -> Axis:
        """Return the shortest axis with round steps that reaches all the values."""
        rough = max(max(filter(None, values), default=0) / LINES, least_step)
        unit = 10.0 ** math.floor(math.log10(rough))
        return cls(next(unit * n for n in (1, 2, 3, 5, 10) if unit * n >= rough))

    @property
    def ticks(self) -> list[tuple[float, float]]:
        """Return each grid line's value and position."""
        return [(n * self.step, self.place(n * self.step)) for n in range(LINES + 1)]

    def place(self, value: float) -> float:
        return round(100 - 100 * value / (LINES * self.step), 2)


SHARES = Axis(1 / LINES)


class Bar(NamedTuple):
    series: int
    x: float
    y: float
    width: float
    height: float


def stacks(series: Iterable[Sequence[float | None]]) -> list[list[float]]:
    """Return the value of each series, for each step."""
    return [[value or 0 for value in step] for step in zip(*series, strict=True)]


def bars(stacks: Sequence[Sequence[float]], axis: Axis) -> list[Bar]:
    """Return a column of bars for each stack, with its first value at the bottom."""
    slot, found = 100 / len(stacks), []
    width = round(min(0.7 * slot, 7), 2)
    for column, stack in enumerate(stacks):
        x, below = round((column + 0.5) * slot - width / 2, 2), 0.0
        for series, value in enumerate(stack):
            if value > 0:
                top = axis.place(below + value)
                found.append(Bar(series, x, top, width, round(axis.place(below) - top, 2)))
                below += value
    return found


def line(values: Sequence[float | None], axis: Axis) -> str:
    """Return an SVG path, which breaks where a value is missing."""
    points = _points(values, axis)
    return "".join(f"{'L' if step - 1 in points else 'M'}{at}" for step, at in points.items())


def dots(values: Sequence[float | None], axis: Axis) -> str:
    """Return a path that marks each value if there are few, and else those that no line reaches."""
    points = _points(values, axis)
    return "".join(
        f"M{at}h0"
        for step, at in points.items()
        if len(values) <= FEW or points.keys().isdisjoint((step - 1, step + 1))
    )


def _points(values: Sequence[float | None], axis: Axis) -> dict[int, str]:
    return {
        step: f"{100 * (step + 0.5) / len(values):.2f} {axis.place(value)}"
        for step, value in enumerate(values)
        if value is not None
    }
