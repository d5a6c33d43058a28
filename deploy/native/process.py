"""One service's process, which never outlives the program that started it."""

import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from deploy.native.network import is_listening

_LOG_TAIL_LINES = 40


class ServiceFailed(Exception):
    """A service exited, or did not become healthy. The message ends with its log."""


@dataclass(frozen=True, kw_only=True)
class Launch:
    """How to run a service. It is healthy when its ports are open and `health_check` passes."""

    command: Sequence[str]
    environment: Mapping[str, str]
    ports: Sequence[int]
    health_check: Sequence[str] = ("true",)
    stop_signal: signal.Signals = signal.SIGTERM
    user: tuple[int, int] | None = None
    """The user and group ids to switch to."""


class Process:
    """A service's process, which starts on construction and appends its output to `log`."""

    def __init__(self, name: str, launch: Launch, *, folder: Path, log: Path) -> None:
        self._name, self._launch, self._log = name, launch, log
        # The guard leads the service's process group and kills it when its input closes, which
        # happens however we die. A group of its own also keeps Ctrl-C from reaching the service.
        self._guard = subprocess.Popen(
            ["sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        identity: dict[str, Any] = {}
        if launch.user:
            identity = {"user": launch.user[0], "group": launch.user[1], "extra_groups": []}
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                ["env", *launch.command],
                env=launch.environment,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=self._guard.pid,
                **identity,
            )

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def check_running(self) -> None:
        """Raise ServiceFailed if the process has exited."""
        if not self.running:
            raise self.failure(f"exited with status {self._process.returncode}")

    def is_healthy(self) -> bool:
        """Check once. Raises ServiceFailed if the process has exited."""
        self.check_running()
        if not all(map(is_listening, self._launch.ports)):
            return False
        check = subprocess.run(
            self._launch.health_check, env=self._launch.environment, capture_output=True
        )
        return check.returncode == 0

    def failure(self, what: str) -> ServiceFailed:
        tail = self._log.read_text(errors="replace").splitlines()[-_LOG_TAIL_LINES:]
        return ServiceFailed("\n".join([f"{self._name} {what}. The end of its log:", *tail]))

    def ask_to_stop(self) -> None:
        """Begin a graceful stop, also of a process that was frozen."""
        self._process.send_signal(self._launch.stop_signal)
        self._process.send_signal(signal.SIGCONT)

    def kill(self, *, after: float = 0) -> None:
        """Give the process `after` seconds to exit, then kill it and its descendants."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(after)
        # Postgres's children leave the process group, so they have to be found one by one.
        children = psutil.Process(self.pid).children(recursive=True) if self.running else []
        self._process.kill()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self._process.wait()
        self._guard.communicate()
