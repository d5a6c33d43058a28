"""A shop that books every refund it is sent, whatever its key, so that any repeat shows."""

import asyncio
import socket
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from aiohttp import web

LIMIT = 50
"""Dearer orders need a person's approval."""

type RecordRefund = Callable[[], web.Response]
type Interceptor = Callable[[web.Request, RecordRefund], Awaitable[web.Response]]
"""Handles one request in the shop's place."""


class Shop:
    """Each customer has one order, with the customer's id."""

    def __init__(self) -> None:
        self.refunds: Counter[str] = Counter()
        """By order."""
        self.interceptors: asyncio.Queue[Interceptor] = asyncio.Queue()
        self._keys: set[str] = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.environment = {
            "DESKHAND_SHOP__ORDERS_URL": f"{url}/orders",
            "DESKHAND_SHOP__ACTIONS_URL": f"{url}/actions",
            "DESKHAND_SHOP__TIMEOUT": "4",
            "DESKHAND_AFTER_SALES__REFUND__AUTOMATIC_UP_TO": str(LIMIT),
        }

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        app = web.Application()
        app.router.add_get("/orders", self._orders)
        app.router.add_post("/actions", self._perform)
        app.router.add_get("/actions/{key}", self._look_up)
        runner = web.AppRunner(app)
        await runner.setup()
        await web.SockSite(runner, self._listener).start()
        try:
            yield
        finally:
            await runner.cleanup()

    async def _orders(self, request: web.Request) -> web.Response:
        customer = request.query["customer_id"]
        order = {
            "id": customer,
            "customer_id": customer,
            "items": ["Earbuds"],
            "amount": LIMIT + sum(customer.encode()) % 2,
            "status": "delivered",
            "ordered_at": datetime.now(UTC).date().isoformat(),
        }
        return web.json_response([order])

    async def _perform(self, request: web.Request) -> web.Response:
        try:
            action = await request.json()
        except ConnectionResetError:  # the caller was killed in mid-sentence
            raise web.HTTPBadRequest from None

        def record_refund() -> web.Response:
            self.refunds[action["order_id"]] += 1
            self._keys.add(request.headers["Idempotency-Key"])
            return web.json_response({"status": "done"})

        return (
            record_refund()
            if self.interceptors.empty()
            else await self.interceptors.get_nowait()(request, record_refund)
        )

    async def _look_up(self, request: web.Request) -> web.Response:
        known = request.match_info["key"] in self._keys
        return web.json_response({"status": "done" if known else "absent"})
