"""A shop on loopback that books every request it gets, so that any repeat shows."""

import asyncio
from collections import deque
from contextlib import asynccontextmanager

from aiohttp import web


class Shop:
    def __init__(self):
        self.booked, self.keys, self.orders = [], [], []
        self.faults = deque()
        self.can_look_up = True

    async def perform(self, request):
        fault = self.faults.popleft() if self.faults else None
        if fault == "refuse":
            return web.json_response({"detail": "Card expired."}, status=422)
        if fault not in ("drop before", "busy"):
            self.booked.append(await request.json())
            self.keys.append(request.headers["Idempotency-Key"])
        if fault in ("drop before", "drop after"):
            request.transport.abort()
        if fault == "hang":
            await asyncio.Future()  # until the client hangs up
        status = {"busy": 429, "crash": 500}.get(fault, 200)
        body = {"status": "done", "reference": "R-1"} if fault is None else {}
        return web.json_response(body, status=status)

    async def look_up(self, request):
        if not self.can_look_up:
            raise web.HTTPNotFound
        done = request.match_info["key"] in self.keys
        return web.json_response({"status": "done" if done else "absent"})

    async def list_orders(self, request):
        """Carelessly, everybody's."""
        return web.json_response([order.model_dump(mode="json") for order in self.orders])

    @asynccontextmanager
    async def running(self):
        app = web.Application()
        app.router.add_post("/actions", self.perform)
        app.router.add_get("/actions/{key}", self.look_up)
        app.router.add_get("/orders", self.list_orders)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        self.settings = {"actions_url": f"{url}/actions", "orders_url": f"{url}/orders"}
        try:
            yield self
        finally:
            await runner.cleanup()
