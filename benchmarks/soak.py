"""Measures each service's memory through a long run under load, and its idle CPU afterwards."""

import argparse
import time

import psutil

from benchmarks import systems
from benchmarks.driver import measure
from benchmarks.traffic import DigestTraffic

IDLE_SECONDS = 20


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--lanes", type=int, default=200, help="requests in flight")
    arguments = parser.parse_args()
    with systems.distributed() as (stack, deskhand):
        processes = [psutil.Process(stack.pid(name)) for name in systems.SERVICES]
        print("minute", "tickets/s", *systems.SERVICES, sep="\t")
        for minute in range(1, arguments.minutes + 1):
            rate, *_ = measure(deskhand.urls, DigestTraffic(), lanes=arguments.lanes, seconds=60)
            megabytes = (process.memory_info().rss >> 20 for process in processes)
            print(minute, round(rate), *megabytes, sep="\t", flush=True)
        time.sleep(5)
        for process in processes:
            process.cpu_percent()
        time.sleep(IDLE_SECONDS)
        print("idle", "% of a core", *(process.cpu_percent() for process in processes), sep="\t")


if __name__ == "__main__":
    main()
