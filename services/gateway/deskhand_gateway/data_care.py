"""Erases a customer on request, and old tickets as they expire."""

import asyncio
from collections.abc import Sequence

import structlog
from fastapi import APIRouter, HTTPException, Response

from deskhand.contracts.base import Identifier
from deskhand.features.data_care.eraser import Eraser
from deskhand.features.data_care.erasure_requests import Erasure, Erasures, NewErasure
from deskhand.features.data_care.retention import expire_batch
from deskhand.shell import Runtime, repeat
from deskhand.shell.service import Loop
from deskhand_gateway.access import By
from deskhand_gateway.views import Limit, Page, page_of

ERASE_SECONDS = 1
EXPIRE_SECONDS = 600
PAUSE_SECONDS = 0.2
"""Between two batches, so that tickets get their turn at the database."""

log = structlog.get_logger()


class DataCare:
    """Serves the erasure calls, and runs erasure and retention in the background."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def routes(self) -> APIRouter:
        router = APIRouter(prefix="/erasures", tags=["erasures"])
        erasures = Erasures(self._runtime.database)

        @router.post("", status_code=202)
        async def request_erasure(request: NewErasure, by: By, response: Response) -> Erasure:
            """Erase a customer everywhere, for good. It is done once it has a `finished_at`."""
            erasure = await erasures.request(request, by=by)
            response.headers["Location"] = f"/v1/erasures/{erasure.id}"
            return erasure

        @router.get("")
        async def list_erasures(
            limit: Limit = 50, cursor: Identifier | None = None
        ) -> Page[Erasure]:
            """List the erasures, the newest first. None says whom it was for."""
            return page_of(await erasures.page(before=cursor, limit=limit + 1), limit)

        @router.get("/{id}")
        async def get_erasure(id: Identifier) -> Erasure:
            if erasure := await erasures.get(id):
                return erasure
            raise HTTPException(404, "There is no erasure with this id.")

        return router

    def loops(self) -> Sequence[Loop]:
        eraser = Eraser(self._runtime.database, self._runtime.settings)
        return [
            repeat(eraser.run_due, every=ERASE_SECONDS),
            repeat(self._expire, every=EXPIRE_SECONDS),
        ]

    async def _expire(self) -> None:
        while count := await expire_batch(self._runtime.database, self._runtime.settings):
            log.info("tickets expired", count=count)
            await asyncio.sleep(PAUSE_SECONDS)
