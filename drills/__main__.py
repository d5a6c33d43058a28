"""Runs tickets through the native stack while its parts fail, then checks every ticket."""

import argparse
import signal
import sys
from pathlib import Path

from deploy.native import ServiceFailed, missing
from drills.drill import drill
from drills.faults import FAULTS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m drills", description=__doc__)
    parser.add_argument("--tickets", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--faults",
        nargs="+",
        choices=FAULTS,
        default=list(FAULTS),
        metavar="FAULT",
        help=f"by default all of: {', '.join(FAULTS)}",
    )
    parser.add_argument(
        "--no-dedup",
        dest="dedup",
        action="store_false",
        help="break the orchestrator's deduplication, to see the checker fail",
    )
    parser.add_argument(
        "--keep",
        dest="folder",
        type=lambda path: Path(path).resolve(),
        help="a new folder in which the logs and data stay",
    )
    options = parser.parse_args()
    if options.tickets < 2 * len(options.faults):
        parser.error("--tickets must give each fault two tickets at least")
    if options.folder and options.folder.exists():
        parser.error(f"{options.folder} exists already")
    if problem := missing():
        sys.exit(problem)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"Drilling with {options.tickets:,} tickets and seed {options.seed}\n", flush=True)
    try:
        report = drill(**vars(options))
    except ServiceFailed as error:
        sys.exit(str(error))
    print("", *report.lines(), sep="\n")
    sys.exit(not report.passed)


if __name__ == "__main__":
    main()
