"""The connections that the services of one process share."""

import asyncio
from typing import TYPE_CHECKING

from deskhand.infra.bus import Bus, Transport
from deskhand.infra.bus.memory import MemoryTransport
from deskhand.infra.settings import Settings
from deskhand.infra.store import Database, StoreUnavailable
from deskhand.infra.telemetry import Observer

if TYPE_CHECKING:
    from deskhand.infra.embeddings.embedder import Embedder


class Runtime:
    """The settings, database, bus and telemetry of one process.

    Embedded and distributed differ only in the transport and the database URL.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database.from_settings(settings)
        self.bus = Bus(_transport(settings), outages=[StoreUnavailable])
        self.observer = Observer(settings)
        self._embedder: Embedder | None = None
        self._loading = asyncio.Lock()

    async def embedder(self) -> Embedder:
        """Return the embedder. It loads on first use, so other services import no model code."""
        async with self._loading:
            if self._embedder is None:
                from deskhand.infra.embeddings.embedder import Embedder

                self._embedder = await asyncio.to_thread(Embedder, self.settings.embedding)
            return self._embedder

    async def close(self) -> None:
        await self.bus.transport.close()
        await self.database.close()
        await asyncio.to_thread(self.observer.close)


def _transport(settings: Settings) -> Transport:
    if not settings.kafka.bootstrap_servers:
        return MemoryTransport()
    from deskhand.infra.bus.kafka import KafkaTransport

    return KafkaTransport(settings.kafka)
