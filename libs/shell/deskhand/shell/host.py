"""Runs any set of services behind one HTTP server: one for `serve`, all of them for `up`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import override

import uvicorn
from fastapi import FastAPI, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, Gauge, generate_latest

from deskhand.contracts.envelope import BROADCAST
from deskhand.contracts.version import __version__
from deskhand.infra.bus.cancellation import being_cancelled
from deskhand.infra.settings import SetupError
from deskhand.infra.store import Database, StoreUnavailable
from deskhand.infra.store.migrations import migrate
from deskhand.shell.http_errors import add_error_handlers, problem
from deskhand.shell.runtime import Runtime
from deskhand.shell.service import Loop, Service

SHUTDOWN_SECONDS = 5


class Host:
    """One process's services and their HTTP server."""

    def __init__(
        self,
        runtime: Runtime,
        services: Sequence[type[Service]],
        *,
        after_migration: Callable[[Database], Awaitable[None]] | None = None,
    ) -> None:
        self._after_migration = after_migration
        self.runtime = runtime
        self.services = [service(runtime) for service in services]
        self.ready = asyncio.Event()
        self.app = self._build_app()

    @asynccontextmanager
    async def running(self, listener: socket.socket) -> AsyncIterator[None]:
        """Serve while the block runs. `ready` is set once everything has loaded.

        If a service fails, the block is cancelled and the failure is raised in an ExceptionGroup.
        On leaving, first the requests and then the batches in progress get some time to finish.
        """
        config = uvicorn.Config(
            self.app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        server = _Server(config)
        try:
            await self._prepare()
            async with asyncio.TaskGroup() as tasks:
                http = asyncio.create_task(server.serve([listener]))  # stopped, never cancelled
                work = tasks.create_task(self._run_services())
                try:
                    yield
                finally:
                    self.ready.clear()
                    for service in self.services:
                        service.closing()
                    server.should_exit = True
                    await asyncio.shield(http)
                    work.cancel()
        finally:
            await self.runtime.close()

    async def _prepare(self) -> None:
        try:
            await migrate(self.runtime.database)
            if self._after_migration:
                await self._after_migration(self.runtime.database)
        except StoreUnavailable as error:
            raise SetupError(f"Cannot use the database: {error}") from None
        for service in self.services:
            self.runtime.observer.register(service.address)
            await service.prepare()

    async def _run_services(self) -> None:
        """Load all services, then start their loops: no deadline runs out during a download."""
        async with asyncio.TaskGroup() as tasks:
            for service in self.services:
                tasks.create_task(service.load())
        for service in self.services:
            await service.join()
        async with asyncio.TaskGroup() as tasks:
            for service in self.services:
                for loop in service.loops():
                    tasks.create_task(_run_loop(loop, service.name))
            for service in self.services:
                await service.warm_up()
            self.ready.set()

    def _build_app(self) -> FastAPI:
        app = FastAPIOffline(
            title="Deskhand",
            version=__version__,
            redoc_url=None,
            telemetry={"tracing": False, "metrics": False, "logs": False},
            generate_unique_id_function=lambda route: route.name,
        )
        add_error_handlers(app)
        for service in self.services:
            service.mount(app)

        about = "Messages known to wait for this process."
        lag = Gauge(
            "deskhand_consumer_lag", about, ["address"], registry=self.runtime.observer.registry
        )

        @app.get("/healthz", tags=["health"])
        async def health() -> dict[str, str]:
            """The process is alive."""
            return {"status": "ok"}

        @app.get("/readyz", tags=["health"], response_model=dict[str, str])
        async def readiness() -> dict[str, str] | Response:
            """Models and indexes are loaded."""
            if not self.ready.is_set():
                return problem(503, "Models and indexes are loading.", {"Retry-After": "1"})
            return {"status": "ready"}

        @app.get("/metrics", tags=["health"], response_class=Response)
        async def metrics() -> Response:
            """Prometheus metrics."""
            for address in self.runtime.bus.consumed - {BROADCAST}:
                lag.labels(address).set(self.runtime.bus.transport.lag(address))
            text = generate_latest(self.runtime.observer.registry)
            return Response(text, media_type=CONTENT_TYPE_LATEST)

        return app


async def _run_loop(loop: Loop, service: str) -> None:
    """Run a loop, and raise an error if it cancels itself. A task group would ignore that."""
    try:
        await loop
    except asyncio.CancelledError as error:
        if being_cancelled():
            raise
        raise RuntimeError(f"a loop of {service} was cancelled from within") from error


class _Server(uvicorn.Server):
    @contextmanager
    @override
    def capture_signals(self) -> Iterator[None]:
        """Install no signal handlers: whoever runs the host decides when it stops."""
        yield


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket. Raises SetupError."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another port with --port."
        ) from None
