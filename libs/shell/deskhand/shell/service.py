"""The base class of services, which load and then run until they are cancelled."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import ClassVar, NoReturn

import structlog
from fastapi import FastAPI

from deskhand.infra.bus import BusUnavailable
from deskhand.infra.bus.cancellation import raise_if_cancelled
from deskhand.infra.store import StoreUnavailable
from deskhand.shell.runtime import Runtime

type Loop = Coroutine[None, None, NoReturn]

log = structlog.get_logger()


class Service(ABC):
    """A part of Deskhand that a `Host` runs. It has routes, loops, or both."""

    name: ClassVar[str]

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    @property
    def address(self) -> str:
        """What it is called on the bus, and in the trail."""
        return self.name

    def mount(self, app: FastAPI) -> None:  # noqa: B027
        """Add routes, beyond the health checks and metrics that every service has."""

    async def prepare(self) -> None:  # noqa: B027
        """Do the little that must be done before the first request."""

    async def load(self) -> None:  # noqa: B027
        """Load models and indexes."""

    async def join(self) -> None:  # noqa: B027
        """Make this service known. No loop of this process starts before all have."""

    async def warm_up(self) -> None:  # noqa: B027
        """Do what needs the loops running. The process is ready once this has returned."""

    def closing(self) -> None:  # noqa: B027
        """Release the requests that are only waiting, as the process is about to stop."""

    @abstractmethod
    def loops(self) -> Sequence[Loop]:
        """Return the work that goes on until shutdown. If one raises, the process stops."""


async def repeat(work: Callable[[], Awaitable[object]], *, every: float) -> NoReturn:
    """Do `work` now and again after each pause, through outages of the bus and the database."""
    while True:
        try:
            await work()
        except (BusUnavailable, StoreUnavailable) as error:
            log.warning("periodic work waits for an outage", error=repr(error))
        raise_if_cancelled()
        await asyncio.sleep(every)
