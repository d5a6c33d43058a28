"""Measures Deskhand beside LangGraph, DBOS and Temporal. The last line is JSON with the ratios."""

import argparse
import json
from pathlib import Path

from benchmarks import systems
from benchmarks.comparison import Contender, Schedule, compare
from benchmarks.driver import Measurement
from benchmarks.traffic import CaseTraffic, DigestTraffic
from deploy.native.installation import install_temporal

CROWD = 750
"""Requests in flight that keep Deskhand's batches full."""
PEER_LANES = {"langgraph": 8, "dbos": 8}


def coordination(schedule: Schedule) -> dict[str, float]:
    install_temporal()
    with (
        systems.distributed() as (stack, deskhand),
        systems.peer("langgraph", stack) as langgraph,
        systems.peer("dbos", stack) as dbos,
    ):
        contenders = {
            "Deskhand": Contender(deskhand, CROWD),
            "Deskhand, 50 in a bulk call": Contender(deskhand, CROWD // 50, bulk=50),
            "LangGraph": Contender(langgraph, PEER_LANES["langgraph"]),
            "DBOS": Contender(dbos, PEER_LANES["dbos"]),
        }
        loaded = compare("Coordination", contenders, DigestTraffic(), schedule)
        with systems.embedded() as embedded, systems.temporal() as temporal:
            each = {"Deskhand": deskhand, "Deskhand, embedded": embedded, "Temporal": temporal}
            each |= {"LangGraph": langgraph, "DBOS": dbos}
            contenders = {name: Contender(system, 1) for name, system in each.items()}
            brief = schedule._replace(seconds=schedule.seconds / 3)
            alone = compare("One ticket at a time", contenders, DigestTraffic(), brief)
    return {
        "coordination_ratio": _over_the_best_peer(loaded),
        "p95_over_temporal": alone["Deskhand"].p95_ms / alone["Temporal"].p95_ms,
        "embedded_p95_over_langgraph": (
            alone["Deskhand, embedded"].p95_ms / alone["LangGraph"].p95_ms
        ),
    }


def end_to_end(data: Path, schedule: Schedule) -> dict[str, float]:
    with (
        systems.distributed(data) as (stack, deskhand),
        systems.peer("langgraph", stack, real=True) as langgraph,
        systems.peer("dbos", stack, real=True) as dbos,
    ):
        contenders = {
            "Deskhand": Contender(deskhand, CROWD),
            "LangGraph": Contender(langgraph, PEER_LANES["langgraph"]),
            "DBOS": Contender(dbos, PEER_LANES["dbos"]),
        }
        loaded = compare(f"Real agents on {data.name}", contenders, CaseTraffic(data), schedule)
    return {"end_to_end_ratio": _over_the_best_peer(loaded)}


def _over_the_best_peer(medians: dict[str, Measurement]) -> float:
    best = max(medians[name].tickets_per_second for name in ("LangGraph", "DBOS"))
    return medians["Deskhand"].tickets_per_second / best


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=15, help="length of one measurement")
    parser.add_argument("--only", choices=["coordination", "end-to-end"])
    parser.add_argument(
        "--data",
        type=Path,
        default=systems.REPOSITORY / "libs/features/deskhand/features/demo",
        help="a folder as for `deskhand eval`, for the real agents; by default the demo",
    )
    arguments = parser.parse_args()
    schedule = Schedule(arguments.rounds, arguments.seconds)
    ratios: dict[str, float] = {}
    if arguments.only != "end-to-end":
        ratios |= coordination(schedule)
    if arguments.only != "coordination":
        ratios |= end_to_end(arguments.data.resolve(), schedule)
    print(f"\n{json.dumps({name: round(ratio, 2) for name, ratio in ratios.items()})}")


if __name__ == "__main__":
    main()
