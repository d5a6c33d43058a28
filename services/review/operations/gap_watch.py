"""The knowledge gaps, found in the background while somebody is looking at the dashboard."""

import asyncio
import time

import structlog

from deskhand.search.gaps import Gaps, group, unanswered
from deskhand.shell import Runtime

LAST_TICKETS = 2_000
TOP = 6
LEAST_SECONDS = 10
REST = 60
"""A result serves for this many times as long as it took to find, so that looking costs little."""
MOST_SECONDS = 600
"""Then it is dropped, with what it quotes of tickets that may have been erased since."""

log = structlog.get_logger()


class GapWatch:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._gaps: Gaps | None = None
        self._search: asyncio.Task[None] | None = None
        self._fresh_until = 0.0
        self._expiry: asyncio.TimerHandle | None = None
        self.failed = False

    def latest(self) -> Gaps | None:
        """None while there is no result. Begins a search if one is due, and never waits for it."""
        if not self._search and time.monotonic() >= self._fresh_until:
            self._search = asyncio.create_task(self._refresh())
        return self._gaps

    async def _refresh(self) -> None:
        began = time.process_time()
        try:
            self._keep(await self._find())
            self.failed = False
        except Exception:
            log.exception("knowledge gaps could not be found")
            self.failed = True
        rest = min(MOST_SECONDS, max(LEAST_SECONDS, REST * (time.process_time() - began)))
        self._search, self._fresh_until = None, time.monotonic() + rest

    async def _find(self) -> Gaps:
        read, questions = await unanswered(self._runtime.database, last=LAST_TICKETS)
        gaps = Gaps(tickets=read, unanswered=len(questions), groups=())
        if len(questions) < 2:
            return gaps
        embedder = await self._runtime.embedder()
        groups = await asyncio.to_thread(group, questions, embedder, top=TOP)
        return gaps.model_copy(update={"groups": groups})

    def _keep(self, gaps: Gaps | None) -> None:
        self._gaps = gaps
        if self._expiry:
            self._expiry.cancel()
        if gaps:
            self._expiry = asyncio.get_running_loop().call_later(MOST_SECONDS, self._keep, None)
