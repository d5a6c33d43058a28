"""A client of the REST API that retries as a careful one would."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import NamedTuple

import aiohttp

from drills.client_log import Json

RETRY_SECONDS = 1
# Waiting calls have connections of their own, so that they never hold up new tickets.
_CONNECTIONS = {"POST": 64, "GET": 512}
_TRY_LATER = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)


class UnexpectedResponse(Exception):
    """The API gave an answer that a correct request must never get."""


class ApiResponse(NamedTuple):
    ticket: Json | None
    """Make a `call` that may not be refused, and return the ticket."""
    retried: bool


class Api:
    def __init__(self, sessions: dict[str, aiohttp.ClientSession]) -> None:
        self._sessions = sessions
        self.retries: Counter[str] = Counter()
        """By cause."""

    async def ticket(
        self, method: str, path: str, body: Json | None = None, *, key: str | None = None
    ) -> Json:
        """As `call`, for a request that may not be refused."""
        ticket, _ = await self.call(method, path, body, key=key)
        if ticket is None:
            raise UnexpectedResponse(f"{method} {path} gave 409")
        return ticket

    async def call(
        self, method: str, path: str, body: Json | None = None, *, key: str | None = None
    ) -> ApiResponse:
        """Send a request, retrying without end after 429, 503 or a broken connection.

        Raises UnexpectedResponse.
        """
        session, headers = self._sessions[method], {"Idempotency-Key": key} if key else {}
        retried = False
        while True:
            try:
                async with session.request(method, path, json=body, headers=headers) as response:
                    if response.ok:
                        return ApiResponse(await response.json(), retried)
                    if response.status == HTTPStatus.CONFLICT:
                        return ApiResponse(None, retried)
                    if response.status not in _TRY_LATER or "Retry-After" not in response.headers:
                        problem = await response.text()
                        raise UnexpectedResponse(
                            f"{method} {path} gave {response.status}: {problem}"
                        )
                    cause, pause = str(response.status), int(response.headers["Retry-After"])
            except aiohttp.ClientConnectionError, aiohttp.ClientPayloadError:
                cause, pause = "connection", RETRY_SECONDS
            self.retries[cause] += 1
            retried = True
            await asyncio.sleep(pause)


@asynccontextmanager
async def connect(url: str, key: str) -> AsyncIterator[Api]:
    def session(method: str) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            url,
            headers={"Authorization": f"Bearer {key}"},
            connector=aiohttp.TCPConnector(limit=_CONNECTIONS[method]),
            timeout=aiohttp.ClientTimeout(),
        )

    async with session("POST") as writing, session("GET") as waiting:
        yield Api({"POST": writing, "GET": waiting})
