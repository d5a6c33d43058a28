"""The rate limit on requests to a model's provider."""

import asyncio
import time

from deskhand.contracts.ids import derive_id
from deskhand.infra.settings.llm import ModelSettings
from deskhand.infra.store import StoreUnavailable
from deskhand.infra.store.rate_limits import RateLimits


class RateLimiter:
    """Spaces requests evenly, so that no minute holds more than the limit.

    A caller that must leave a share to others first queues in a slower lane of its own.
    """

    def __init__(self, settings: ModelSettings, limits: RateLimits, *, leaves: float) -> None:
        self._limits = limits
        self._held_until = 0.0
        self._limits_by_key: list[tuple[str, float]] = []
        if settings.requests_per_minute:
            key = derive_id(str(settings.base_url).rstrip("/"))
            spacing = 60 / settings.requests_per_minute
            slower = [(f"{key}/unreserved", spacing / (1 - leaves))] if leaves else []
            self._limits_by_key = [*slower, (key, spacing)]

    def hold(self, seconds: float) -> None:
        """Pause all requests, as the provider has asked."""
        self._held_until = max(self._held_until, time.time() + seconds)

    async def acquire(self, max_wait: float) -> bool:
        """Wait for a turn.

        Return False, without waiting it out, if that takes over `max_wait` seconds.

        While the database is away the limit cannot be kept, so there are no turns.
        """
        latest = time.time() + max_wait
        if self._held_until > latest:
            return False
        await asyncio.sleep(self._held_until - time.time())
        for key, spacing in self._limits_by_key:
            try:
                at = await self._limits.reserve(
                    key, spacing=spacing, now=time.time(), latest=latest
                )
            except StoreUnavailable:
                return False
            if at is None:
                return False
            await asyncio.sleep(at - time.time())
        return True
