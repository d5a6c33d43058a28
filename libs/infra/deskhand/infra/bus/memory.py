"""The transport of one process. It stores nothing."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NoReturn

from deskhand.contracts.envelope import BROADCAST
from deskhand.infra.bus.cancellation import run_with_grace
from deskhand.infra.bus.transport import FINISH_SECONDS, MAX_BATCH, BusRecord, RecordHandler


class _Queue:
    def __init__(self) -> None:
        self.records: deque[BusRecord] = deque()
        self._waiting = asyncio.Event()
        self._consumer = asyncio.Lock()

    def put(self, record: BusRecord) -> None:
        self.records.append(record)
        self._waiting.set()

    async def drain(self, handle: RecordHandler, grace: float) -> NoReturn:
        async with self._consumer:
            while True:
                while not self.records:
                    self._waiting.clear()
                    await self._waiting.wait()
                await run_with_grace(self._handle_batch(handle), grace)

    async def _handle_batch(self, handle: RecordHandler) -> None:
        batch = [self.records.popleft() for _ in range(min(len(self.records), MAX_BATCH))]
        try:
            await handle(batch)
        except BaseException:
            self.records.extendleft(reversed(batch))
            raise


class MemoryTransport:
    """A `Transport` on queues in this process."""

    durable = False

    def __init__(self) -> None:
        self._queues: defaultdict[str, _Queue] = defaultdict(_Queue)
        self._listeners: set[_Queue] = set()

    async def publish(self, records: Sequence[BusRecord]) -> None:
        for record in records:
            if record.address == BROADCAST:
                for listener in self._listeners:
                    listener.put(record)
            else:
                self._queues[record.address].put(record)

    async def consume(
        self, address: str, handle: RecordHandler, *, grace: float = FINISH_SECONDS
    ) -> NoReturn:
        if address != BROADCAST:
            await self._queues[address].drain(handle, grace)
        self._listeners.add(listener := _Queue())
        try:
            await listener.drain(handle, grace)
        finally:
            self._listeners.remove(listener)

    def lag(self, address: str) -> int:
        return len(self._queues[address].records)

    async def close(self) -> None:
        self._queues.clear()
