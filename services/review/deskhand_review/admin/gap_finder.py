"""Finds the knowledge gaps in the background while somebody is looking at the dashboard."""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple

import structlog

from deskhand.features.search.gaps import Gaps, group, unanswered
from deskhand.infra.store.tickets import handoff_reasons
from deskhand.shell import Runtime, repeat
from deskhand.shell.service import Loop

LAST_TICKETS = 2_000
TOP = 6
MIN_CACHE_SECONDS = 10
CACHE_FACTOR = 60
"""A result serves for this many times as long as it took to find, so that looking costs little."""
MAX_CACHE_SECONDS = 600
CHECK_SECONDS = 5

log = structlog.get_logger()


class _Result(NamedTuple):
    gaps: Gaps
    sources: Sequence[str]
    """The tickets whose words it may hold."""
    expires_at: float


class GapFinder:
    """Caches the knowledge gaps, and refreshes them on demand."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._result: _Result | None = None
        self._return_path = asyncio.Event()
        self._fresh_until = 0.0
        self.failed = False

    def loops(self) -> Sequence[Loop]:
        return [repeat(self._refresh, every=0), repeat(self._drop_if_stale, every=CHECK_SECONDS)]

    async def latest(self) -> Gaps | None:
        """Return the cached gaps, if any. Begins a search if one is due, and never waits for it."""
        result = self._result  # one that arrives meanwhile has not been checked
        await self._drop_if_stale()
        if time.monotonic() >= self._fresh_until:
            self._return_path.set()
        return result.gaps if result and result is self._result else None

    async def _drop_if_stale(self) -> None:
        """Drop the result once it expires or one of its tickets is erased, as it quotes them."""
        if result := self._result:
            stored = await handoff_reasons(self._runtime.database, result.sources)
            if len(stored) < len(result.sources) or time.monotonic() > result.expires_at:
                self._result, self._fresh_until = None, 0

    async def _refresh(self) -> None:
        await self._return_path.wait()
        began = time.process_time()
        try:
            self._result, self.failed = await self._find(), False
        except Exception:
            log.exception("knowledge gaps could not be found")
            self.failed = True
        lifetime = min(
            MAX_CACHE_SECONDS, max(MIN_CACHE_SECONDS, CACHE_FACTOR * (time.process_time() - began))
        )
        self._fresh_until = time.monotonic() + lifetime
        self._return_path.clear()

    async def _find(self) -> _Result:
        read, questions = await unanswered(self._runtime.database, last=LAST_TICKETS)
        gaps = Gaps(tickets=read, unanswered=len(questions), groups=())
        if len(questions) > 1:  # or else the model need not be loaded
            embedder = await self._runtime.embedder()
            groups = await asyncio.to_thread(group, questions, embedder, top=TOP)
            gaps = gaps.model_copy(update={"groups": groups})
        return _Result(gaps, [key for key, _ in questions], time.monotonic() + MAX_CACHE_SECONDS)
