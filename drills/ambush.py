"""Kills the effects service at an exact moment of its call to the shop."""

import asyncio
import os
import signal
from collections.abc import Callable
from enum import StrEnum, auto

from aiohttp import web

from deploy.native import Stack
from drills.shop import Book, Shop
from drills.waiting import until

EFFECTS = "effects"


class Moment(StrEnum):
    BEFORE = auto()
    """The intention is recorded, and the shop never acts on the request."""
    DURING = auto()
    """The shop has acted, and has not answered."""
    AFTER = auto()
    """The shop has answered, and the outcome is not recorded."""


async def ambush(stack: Stack, shop: Shop, moment: Moment, lure: Callable[[], object]) -> None:
    """Return once the service is dead. `lure` must lead to a refund. Raises Misfire."""
    sprung = asyncio.Event()

    async def trap(request: web.Request, book: Book) -> web.Response:
        os.kill(stack.pid(EFFECTS), signal.SIGSTOP)
        response = web.Response(status=500) if moment is Moment.BEFORE else book()
        if moment is Moment.AFTER:
            await response.prepare(request)
            await response.write_eof()
        await asyncio.to_thread(stack.kill, EFFECTS)
        sprung.set()
        return response

    shop.traps.put_nowait(trap)
    lure()
    await until(sprung.is_set, "a call to the shop")
