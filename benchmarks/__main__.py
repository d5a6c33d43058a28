"""Runs each system in turn, several times over, and prints the medians."""

import argparse
import json
import os
import secrets
import statistics
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.agents import TRIVIAL
from benchmarks.driver import Engine, Load, measure
from benchmarks.engines import dbos, langgraph, rest
from deploy.native import Stack

REPOSITORY = Path(__file__).parents[1]
KEY = secrets.token_hex()
CORES = os.cpu_count() or 1
ALONE = Load(processes=1, lanes=1)
CROWD = Load(processes=1, lanes=512)


class Contender(NamedTuple):
    engine: Engine
    load: Load
    """The one that gives it the most throughput."""


class Figures(NamedTuple):
    tickets_per_second: float
    spread: float
    """Between the best and the worst round, as a share of the median."""
    cpu_ms: float
    p95_ms_loaded: float
    p50_ms_alone: float
    p95_ms_alone: float


def compare(contenders: Mapping[str, Contender], rounds: int, seconds: float) -> dict[str, Figures]:
    """They take turns, so that a slow spell of the machine falls on all alike."""
    runs = [
        {
            name: (
                measure(engine, load, seconds=seconds),
                measure(engine, ALONE, seconds=seconds / 2),
            )
            for name, (engine, load) in contenders.items()
        }
        for _ in range(rounds)
    ]
    figures = {}
    for name in contenders:
        loaded, alone = zip(*(run[name] for run in runs), strict=True)
        rates = [measurement.tickets_per_second for measurement in loaded]
        figures[name] = Figures(
            statistics.median(rates),
            (max(rates) - min(rates)) / statistics.median(rates),
            statistics.median(measurement.cpu_ms for measurement in loaded),
            statistics.median(measurement.p95_ms for measurement in loaded),
            statistics.median(measurement.p50_ms for measurement in alone),
            statistics.median(measurement.p95_ms for measurement in alone),
        )
        row = "| {} | {:,.0f} | {:.0%} | {:.1f} | {:,.0f} | {:.1f} | {:.1f} |"
        print(row.format(name, *figures[name]), flush=True)
    return figures


@contextmanager
def deskhand(*, trivial: bool, traced: bool) -> Iterator[Stack]:
    environment = {
        "DESKHAND_API_KEY": KEY,
        "DESKHAND_AUTONOMY": "threshold",
        "PYTHONPATH": str(REPOSITORY),
    }
    if not traced:
        environment["OTEL_TRACES_EXPORTER"] = "none"
    serve = [sys.executable, "-m", "deskhand", "serve", "--port", "{port}"]
    commands = {agent.name: [*serve, f"{agent.__module__}:{agent.__name__}"] for agent in TRIVIAL}
    with Stack(environment=environment, commands=commands if trivial else {}) as stack:
        stack.start()
        yield stack


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=8, help="length of one measurement")
    arguments = parser.parse_args()
    run = partial(compare, rounds=arguments.rounds, seconds=arguments.seconds)

    print("| System | Tickets/s | Spread | CPU-ms | p95 loaded | p50 alone | p95 alone |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    with deskhand(trivial=True, traced=False) as stack:
        figures = run(
            {
                "Deskhand": Contender(partial(rest.trivial, stack.url("gateway"), KEY), CROWD),
                "LangGraph": Contender(
                    partial(langgraph.engine, stack.database_url), Load(CORES, 2)
                ),
                "DBOS": Contender(partial(dbos.engine, stack.database_url), Load(CORES, 4)),
            }
        )
    with deskhand(trivial=True, traced=True) as stack:
        engine = partial(rest.trivial, stack.url("gateway"), KEY)
        figures |= run({"Deskhand, every ticket traced": Contender(engine, CROWD)})
    with deskhand(trivial=False, traced=False) as stack:
        cases = (REPOSITORY / "tests/data/demo_cases.jsonl").read_text("utf-8").splitlines()
        bodies = [json.loads(case)["body"] for case in cases]
        engine = partial(rest.real, stack.url("gateway"), KEY, bodies)
        figures |= run({"Deskhand, real agents on the demo": Contender(engine, CROWD)})

    best_peer = max(figures[name].tickets_per_second for name in ("LangGraph", "DBOS"))
    ratio = figures["Deskhand"].tickets_per_second / best_peer
    print(json.dumps({"coordination_ratio": round(ratio, 2)}))


if __name__ == "__main__":
    main()
