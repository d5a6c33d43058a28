"""Kills the effects service at an exact moment of its call to the shop."""

import asyncio
import os
import signal
from collections.abc import Callable
from enum import StrEnum, auto

from aiohttp import web

from deploy.native import Stack
from drills.shop import RecordRefund, Shop
from drills.waiting import until

EFFECTS = "effects"


class CrashPoint(StrEnum):
    BEFORE = auto()
    """The intention is recorded, and the shop never acts on the request."""
    DURING = auto()
    """The shop has acted, and has not answered."""
    AFTER = auto()
    """The shop has answered, and the outcome is not recorded."""


async def kill_during_refund(
    stack: Stack, shop: Shop, point: CrashPoint, request_refund: Callable[[], object]
) -> None:
    """Kill the service at `point` of a refund that `request_refund` causes. Raises DrillError."""
    killed = asyncio.Event()

    async def intercept(request: web.Request, record_refund: RecordRefund) -> web.Response:
        os.kill(stack.pid(EFFECTS), signal.SIGSTOP)
        response = web.Response(status=500) if point is CrashPoint.BEFORE else record_refund()
        if point is CrashPoint.AFTER:
            await response.prepare(request)
            await response.write_eof()
        await asyncio.to_thread(stack.kill, EFFECTS)
        killed.set()
        return response

    shop.interceptors.put_nowait(intercept)
    request_refund()
    await until(killed.is_set, "a call to the shop")
