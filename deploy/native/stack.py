"""The services of the Compose file as a group of native processes."""

import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Self

from deploy.native import compose
from deploy.native.images import translate
from deploy.native.network import LOOPBACK, Network
from deploy.native.process import Process

_POLL_SECONDS = 0.2
_STOP_SECONDS = 30


class Stack:
    """Starts, stops and kills services by name. Leaving the `with` block stops them all.

    A service keeps its ports and its data for the life of the stack, and nothing restarts it but
    `start`. Every method blocks, and only one thread may use a stack at a time.
    """

    def __init__(
        self,
        *,
        environment: Mapping[str, str] | None = None,
        commands: Mapping[str, Sequence[str]] | None = None,
        replicas: Mapping[str, int] | None = None,
        services: Mapping[str, compose.Service] | None = None,
        folder: Path | None = None,
        publish: bool = False,
    ) -> None:
        """Translate the Compose file, or raise ComposeMistake. Nothing starts yet.

        Args:
            environment: Laid over the variables of each of Deskhand's own services.
            commands: Replace those services' commands. `{port}` stands for the port to listen on.
            replicas: How many of a service to run. Each is a service of its own to every method,
                named NAME, NAME-2 and so on, and all take NAME's command.
            services: What to run. By default the Compose file, without the user's settings.
            folder: Where data and logs stay. By default a temporary folder, deleted at the end.
            publish: Use the published ports instead of free ones, or raise PortInUse.
        """
        self._services = compose.scale(services or compose.read(), replicas or {})
        self._network = Network(publish=publish)
        self._processes: dict[str, Process] = {}
        with ExitStack() as cleanup:
            self.folder = folder or Path(
                cleanup.enter_context(tempfile.TemporaryDirectory(prefix="deskhand-stack-"))
            )
            (self.folder / "logs").mkdir(mode=0o700, parents=True, exist_ok=True)
            self._launches = translate(self._services, self._network, self.folder)
            self._override(environment or {}, commands or {})
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._cleanup:
            self._cleanup.callback(self.kill)
            self.stop()

    @property
    def database_url(self) -> str:
        return self.environment("gateway")["DESKHAND_DATABASE_URL"]

    @property
    def kafka_servers(self) -> str:
        return self.environment("gateway")["DESKHAND_KAFKA__BOOTSTRAP_SERVERS"]

    def url(self, name: str) -> str:
        """Return a service's HTTP URL: on the port that it publishes, or else on its only one."""
        published = [self._network.port(name, port.target) for port in self._services[name].ports]
        [port] = published or self._network.ports(name)
        return f"http://{LOOPBACK}:{port}"

    def address(self, name: str, port: int) -> str:
        """Return the HOST:PORT that stands for a port of the service's container."""
        return f"{LOOPBACK}:{self._network.port(name, port)}"

    def environment(self, name: str) -> dict[str, str]:
        """Return all the variables that the service runs with."""
        return dict(self._launches[name].environment)

    def log(self, name: str) -> Path:
        """Return the file with the output of all the service's runs."""
        return self.folder / "logs" / f"{name}.log"

    def pid(self, name: str) -> int:
        """Return the id of a started service's process, which is no wrapper: signals reach it."""
        return self._processes[name].pid

    def start(self, *names: str, timeout: float = 240) -> None:
        """Start these services (by default all) and their dependencies, unless they are running.

        Returns when all are healthy. Raises ServiceFailed if one exits, or at the timeout.
        """
        deadline = time.monotonic() + timeout
        order = self._dependency_order(names or self._services)
        starting: list[str] = []
        while order.is_active():
            for name in order.get_ready():
                self._spawn(name)
                starting.append(name)
            healthy = [name for name in starting if self._processes[name].is_healthy()]
            starting = [name for name in starting if name not in healthy]
            order.done(*healthy)
            if not healthy:
                if time.monotonic() > deadline:
                    raise self._processes[starting[0]].failure(f"is not healthy after {timeout} s")
                time.sleep(_POLL_SECONDS)

    def stop(self, *names: str) -> None:
        """Stop these services (by default all), dependents first. Kills any that takes 30 s."""
        remaining = self._started(names)
        while remaining:
            needed = {other for name in remaining for other in self._services[name].depends_on}
            for name in remaining - needed:
                self._processes[name].ask_to_stop()
            deadline = time.monotonic() + _STOP_SECONDS
            for name in remaining - needed:
                self._processes[name].kill(after=deadline - time.monotonic())
                del self._processes[name]
            remaining &= needed

    def kill(self, *names: str) -> None:
        """End these services (by default all) with SIGKILL."""
        for name in self._started(names):
            self._processes.pop(name).kill()

    def check_running(self) -> None:
        """Raise ServiceFailed if a started service has exited by itself."""
        for process in self._processes.values():
            process.check_running()

    def watch(self) -> None:
        """Block until a started service exits, then raise ServiceFailed."""
        while True:
            self.check_running()
            time.sleep(_POLL_SECONDS)

    def _override(
        self, variables: Mapping[str, str], commands: Mapping[str, Sequence[str]]
    ) -> None:
        for name, launch in self._launches.items():
            if self._services[name].is_deskhand:
                environment = {**launch.environment, **variables}
                self._launches[name] = replace(launch, environment=environment)
        inherited = {
            name: commands[service.replica_of]
            for name, service in self._services.items()
            if service.replica_of and service.replica_of in commands
        }
        for name, words in {**inherited, **commands}.items():
            launch = self._launches[name]
            command = [word.replace("{port}", str(launch.ports[0])) for word in words]
            self._launches[name] = replace(launch, command=command)

    def _dependency_order(self, names: Iterable[str]) -> TopologicalSorter[str]:
        order: TopologicalSorter[str] = TopologicalSorter()
        pending = list(names)
        while pending:
            service = self._services[pending.pop()]
            order.add(service.name, *service.depends_on)
            pending.extend(service.depends_on)
        order.prepare()
        return order

    def _spawn(self, name: str) -> None:
        if name in self._processes and self._processes[name].running:
            return
        self.kill(name)
        launch = self._launches[name]
        self._processes[name] = Process(name, launch, folder=self.folder, log=self.log(name))

    def _started(self, names: Iterable[str]) -> set[str]:
        """Return those of the named services that were started.

        Raises KeyError for an unknown name.
        """
        chosen = {self._services[name].name for name in names} or self._services.keys()
        return self._processes.keys() & chosen
