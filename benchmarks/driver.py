"""A closed loop: each lane submits a ticket, waits for its checked result, and submits the next."""

import asyncio
import multiprocessing
import statistics
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from multiprocessing.connection import Connection
from typing import NamedTuple

import psutil
import uvloop

OneTicket = Callable[[], Awaitable[None]]
Engine = Callable[[], AbstractAsyncContextManager[OneTicket]]


class Load(NamedTuple):
    processes: int
    lanes: int
    """In each process."""


class Measurement(NamedTuple):
    tickets_per_second: float
    cpu_ms: float
    """Per ticket, on the whole machine: the servers and the load generator included."""
    p50_ms: float
    p95_ms: float


def measure(engine: Engine, load: Load, *, seconds: float) -> Measurement:
    """Warm up for half as long, then measure. `engine` must be picklable."""
    context = multiprocessing.get_context("spawn")
    workers, pipes = [], []
    for _ in range(load.processes):  # one at a time, so that a peer's migrations do not race
        ours, theirs = context.Pipe()
        worker = context.Process(target=_work, args=(engine, load.lanes, theirs), daemon=True)
        worker.start()
        theirs.close()
        ours.recv()
        workers.append(worker)
        pipes.append(ours)

    def run(duration: float) -> list[float]:
        for pipe in pipes:
            pipe.send(duration)
        return [latency for pipe in pipes for latency in pipe.recv()]

    run(seconds / 2)
    started, busy = time.perf_counter(), _busy_seconds()
    latencies = run(seconds)
    elapsed, busy = time.perf_counter() - started, _busy_seconds() - busy
    for pipe, worker in zip(pipes, workers, strict=True):
        pipe.send(None)
        worker.join()
    cuts, count = statistics.quantiles(latencies, n=100), len(latencies)
    return Measurement(count / elapsed, 1000 * busy / count, 1000 * cuts[49], 1000 * cuts[94])


def _work(engine: Engine, lanes: int, pipe: Connection) -> None:
    async def serve() -> None:
        async with engine() as one_ticket:
            pipe.send("ready")
            while duration := await asyncio.to_thread(pipe.recv):
                until = time.perf_counter() + duration
                results = await asyncio.gather(*(_lane(one_ticket, until) for _ in range(lanes)))
                pipe.send([latency for result in results for latency in result])

    uvloop.run(serve())


async def _lane(one_ticket: OneTicket, until: float) -> list[float]:
    latencies = []
    while (started := time.perf_counter()) < until:
        await one_ticket()
        latencies.append(time.perf_counter() - started)
    return latencies


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq
