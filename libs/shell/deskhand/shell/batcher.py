"""Lets concurrent requests share one query or one commit."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import cast

MAX_BATCH = 256


class Batcher[Item, Result]:
    """Runs `work` on whatever has gathered while its last run was under way.

    `work` returns one result per item, or nothing. It starts after each of its items was submitted.
    If it raises, so does every call in that batch. A caller that gives up does not stop it.
    """

    def __init__(
        self, work: Callable[[Sequence[Item]], Awaitable[Sequence[Result] | None]]
    ) -> None:
        self._work = work
        self._waiting: deque[tuple[Item, asyncio.Future[Result]]] = deque()
        self._worker: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await future

    def stop(self) -> None:
        """Abandon the work in hand. For when no caller is left."""
        if self._worker:
            self._worker.cancel()

    async def _drain(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_BATCH))]
            try:
                results = await self._work([item for item, _ in batch])
                if results is None:
                    results = cast(list[Result], [None] * len(batch))
                for (_, future), result in zip(batch, results, strict=True):
                    if not future.done():
                        future.set_result(result)
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)
