"""The demo's shop back end. It is called in process, and shows what a real one must do."""

from typing import Annotated

import httpx
from fastapi import FastAPI, Header

from deskhand.contracts.after_sales import Action
from deskhand.contracts.documents import Document
from deskhand.features.demo.content import is_demo_action
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection

DEMO_SHOP_URL = "http://shop.example/actions"


class Booking(Document):
    """An action that the demo shop has made. Its id is the idempotency key."""

    collection = "demo_bookings"

    action: Action


def demo_shop(database: Database) -> httpx.ASGITransport:
    """Return an HTTP transport that leads to the demo shop."""
    app, bookings = FastAPI(), Collection(database, Booking)

    @app.post("/actions")
    async def perform(action: Action, idempotency_key: Annotated[str, Header()]) -> dict[str, str]:
        if not is_demo_action(action):
            return {"status": "refused", "detail": "The demo shop has only the demo's orders."}
        await bookings.put([Booking(id=idempotency_key, action=action)], replace=False)
        return await look_up(idempotency_key)

    @app.get("/actions/{key}")
    async def look_up(key: str) -> dict[str, str]:
        if await bookings.get(key):
            return {"status": "done", "reference": f"BW-{key[:8].upper()}"}
        return {"status": "absent"}

    return httpx.ASGITransport(app)
