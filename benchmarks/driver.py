"""A closed loop over HTTP: each lane posts a ticket, checks its result, and posts the next."""

import asyncio
import gc
import statistics
import time
from collections.abc import Sequence
from typing import NamedTuple

import aiohttp
import psutil
import uvloop

from benchmarks.traffic import Traffic

KEY = "benchmark"


class Measurement(NamedTuple):
    tickets_per_second: float
    cpu_ms: float
    """Per ticket, on the whole machine: the servers and the load generator included."""
    p50_ms: float
    p95_ms: float


def measure(
    urls: Sequence[str], traffic: Traffic, *, lanes: int, seconds: float, bulk: int = 0
) -> Measurement:
    """Post for `seconds`, and measure from the first request to the last response.

    Batched tickets end in waves, so a count within a fixed window would depend on where it falls.
    With `bulk`, each request carries that many tickets.
    """
    gc.freeze()  # the generator shares the cores, so it should cost little
    gc.set_threshold(50_000)
    return uvloop.run(_measure(urls, traffic, lanes, seconds, bulk))


async def _measure(
    urls: Sequence[str], traffic: Traffic, lanes: int, seconds: float, bulk: int
) -> Measurement:
    latencies: list[float] = []

    async def lane(url: str) -> None:
        url += "/v1/tickets/bulk?wait=60" if bulk else "/v1/tickets?wait=60"
        while time.perf_counter() < began + seconds:
            requests, started = [traffic.request() for _ in range(bulk or 1)], time.perf_counter()
            async with http.post(url, json={"tickets": requests} if bulk else requests[0]) as sent:
                result = await sent.json()
            tickets = [item["ticket"] for item in result["results"]] if bulk else [result]
            for request, ticket in zip(requests, tickets, strict=True):
                traffic.check(request, ticket)
                latencies.append(time.perf_counter() - started)

    http = aiohttp.ClientSession(
        headers={"Authorization": f"Bearer {KEY}"},
        connector=aiohttp.TCPConnector(limit=0),
        raise_for_status=True,
    )
    began, busy = time.perf_counter(), busy_seconds()
    async with http, asyncio.TaskGroup() as tasks:
        for number in range(lanes):
            tasks.create_task(lane(urls[number % len(urls)]))
    elapsed, busy = time.perf_counter() - began, busy_seconds() - busy
    cuts, count = statistics.quantiles(latencies, n=100, method="inclusive"), len(latencies)
    return Measurement(count / elapsed, 1000 * busy / count, 1000 * cuts[49], 1000 * cuts[94])


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq
