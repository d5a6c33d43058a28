"""Starts the systems under test. All of them use the one stack's Postgres."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

from benchmarks.agents import TRIVIAL
from benchmarks.driver import KEY
from benchmarks.peers.temporal import SERVER_OPTIONS
from deploy.native import Stack, programs

REPOSITORY = Path(__file__).parents[1]
DESKHAND = (sys.executable, "-m", "deskhand")
ENVIRONMENT = {
    "DESKHAND_API_KEY": KEY,
    "DESKHAND_AUTONOMY": "threshold",  # so that, as with the peers, a ticket ends with its reply
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONPATH": str(REPOSITORY),
}
SERVICES = ("gateway", "orchestrator", "effects", "review", *(agent.name for agent in TRIVIAL))
START_SECONDS = 600


class System(NamedTuple):
    urls: Sequence[str]
    pids: Sequence[int]
    """Of its own processes. Postgres is everyone's."""

    @property
    def megabytes(self) -> float:
        return sum(psutil.Process(pid).memory_info().rss for pid in self.pids) / 2**20


@contextmanager
def distributed(
    data: Path | None = None, *, real: Sequence[str] = (), settings: Mapping[str, str] = {}
) -> Iterator[tuple[Stack, System]]:
    """Run the Compose system. With `data` it has the real agents, and otherwise only the `real`."""
    serve = [*DESKHAND, "serve", "--port", "{port}"]
    trivial = {
        agent.name: [*serve, f"{agent.__module__}:{agent.__name__}"]
        for agent in TRIVIAL
        if not data and agent.name not in real
    }
    with Stack(environment={**ENVIRONMENT, **settings}, commands=trivial) as stack:
        stack.start("postgres")
        for path in [data / "articles.jsonl", data / "history.jsonl"] if data else []:
            command = [*DESKHAND, "import", path.stem, str(path)]
            subprocess.run(command, env=stack.environment("gateway"), check=True, stdout=sys.stderr)
        stack.start(timeout=START_SECONDS)
        yield stack, System([stack.url("gateway")], [*map(stack.pid, (*SERVICES, "kafka"))])


@contextmanager
def embedded() -> Iterator[System]:
    """Run the trivial agents in one process, on SQLite."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.embedded", folder]
        with servers(command, {}, processes=1) as system:
            yield system


@contextmanager
def peer(name: str, stack: Stack, *, real: bool = False) -> Iterator[System]:
    """Run a peer, with a process for each core."""
    kind, url = "real" if real else "trivial", stack.database_url
    command = [sys.executable, "-m", "benchmarks.peers", name, kind, url]
    with servers(
        command, {"DESKHAND_DATABASE_URL": url}, processes=os.process_cpu_count() or 1
    ) as system:
        yield system


@contextmanager
def temporal() -> Iterator[System]:
    program, port = shutil.which("temporal", path=programs.TEMPORAL / "bin"), _free_port()
    assert program
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        command = [program, "server", "start-dev", f"--port={port}", *SERVER_OPTIONS]
        command.append(f"--db-filename={folder}/temporal.db")
        server = stack.enter_context(_process(command, {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}))
        _wait_for(server, lambda: socket.create_connection(("127.0.0.1", port)).close())
        worker = [sys.executable, "-m", "benchmarks.peers", "temporal", "trivial"]
        system = stack.enter_context(servers([*worker, f"127.0.0.1:{port}"], {}, processes=1))
        yield System(system.urls, [*system.pids, server.pid])


@contextmanager
def servers(
    command: Sequence[str], environment: Mapping[str, str], *, processes: int
) -> Iterator[System]:
    """Run server processes.

    The port is the last argument. They start in turn, so that their migrations do not race.
    """
    urls, pids = [], []
    with ExitStack() as stack:
        for _ in range(processes):
            port = _free_port()
            process = stack.enter_context(_process([*command, str(port)], environment))
            urls.append(f"http://127.0.0.1:{port}")
            pids.append(process.pid)
            _wait_for(process, lambda: httpx.get(f"{urls[-1]}/readyz").raise_for_status())
        yield System(urls, pids)


@contextmanager
def _process(command: Sequence[str], environment: Mapping[str, str]) -> Iterator[psutil.Popen]:
    variables = {**os.environ, **ENVIRONMENT, **environment}
    with psutil.Popen(command, env=variables, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def _wait_for(process: psutil.Popen, probe: Callable[[], object]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, httpx.HTTPError):
            probe()
            return
        time.sleep(0.2)
    raise RuntimeError(f"{process.args!r} did not start")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
