"""Measures systems in turn, several times, so that a slow spell of the machine falls on all."""

import statistics
from collections.abc import Mapping
from typing import NamedTuple

from benchmarks.driver import Measurement, measure
from benchmarks.systems import System
from benchmarks.traffic import Traffic

HEADER = """\
| System | Tickets/s | Spread | CPU-ms a ticket | p50, ms | p95, ms | Memory, MB |
|---|--:|--:|--:|--:|--:|--:|"""


class Contender(NamedTuple):
    system: System
    lanes: int
    """Requests in flight."""
    bulk: int = 0


class Schedule(NamedTuple):
    rounds: int
    seconds: float


def compare(
    title: str, contenders: Mapping[str, Contender], traffic: Traffic, schedule: Schedule
) -> dict[str, Measurement]:
    """Print and return the medians. A first round warms up, and does not count."""
    runs = [
        {
            name: measure(system.urls, traffic, lanes=lanes, bulk=bulk, seconds=schedule.seconds)
            for name, (system, lanes, bulk) in contenders.items()
        }
        for _ in range(1 + schedule.rounds)
    ][1:]
    print(f"\n{title}\n\n{HEADER}")
    medians = {}
    for name, contender in contenders.items():
        columns = list(zip(*(run[name] for run in runs), strict=True))
        medians[name] = rate, cpu, p50, p95 = Measurement(*map(statistics.median, columns))
        spread = (max(columns[0]) - min(columns[0])) / rate
        print(
            f"| {name} | {rate:,.0f} | {spread:.0%} | {cpu:.1f} | {p50:,.0f} | {p95:,.0f} "
            f"| {contender.system.megabytes:,.0f} |",
            flush=True,
        )
    return medians
