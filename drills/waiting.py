"""Waits for a condition, with a timeout."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable

LIMIT_SECONDS = 120


class DrillError(Exception):
    """Something that the drill relies on did not happen, so its zeros would prove too little."""


async def until(
    condition: Callable[[], bool | Awaitable[bool]], what: str, *, every: float = 0.01
) -> None:
    """Return once `condition` holds, or raise DrillError with `what` was awaited."""
    try:
        async with asyncio.timeout(LIMIT_SECONDS):
            while True:
                holds = condition()
                if await holds if inspect.isawaitable(holds) else holds:
                    return
                await asyncio.sleep(every)
    except TimeoutError:
        raise DrillError(f"Waited {LIMIT_SECONDS} s in vain for {what}.") from None
