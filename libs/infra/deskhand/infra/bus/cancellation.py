"""How the loops of a service end when they are cancelled."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress


def being_cancelled() -> bool:
    """Return whether this task is being cancelled.

    That tells a real cancellation from a CancelledError that leaked out of some other task.
    """
    task = asyncio.current_task()
    return bool(task and task.cancelling())


def raise_if_cancelled() -> None:
    """Raise CancelledError if this task is being cancelled.

    Every endless loop calls this, or it could outlive a shutdown.

    Libraries lose a cancellation, as aiokafka does while it stops a client, or replace it with an
    error of their own.
    """
    if being_cancelled():
        raise asyncio.CancelledError


async def run_with_grace(work: Coroutine[None, None, None], grace: float) -> None:
    """Run `work`. If this is cancelled, first give it `grace` seconds to finish."""
    task = asyncio.create_task(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        with suppress(Exception):
            await asyncio.wait_for(task, grace)
        raise
