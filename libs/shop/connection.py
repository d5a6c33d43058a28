"""HTTP to the shop, with its key, a total deadline and a limit on the answer's size."""

import asyncio
from typing import Any, NamedTuple

import httpx

from deskhand.settings.after_sales import ShopSettings

MAX_ANSWER_BYTES = 4 * 1024 * 1024


class NotSent(Exception):
    """No connection was made, so the shop cannot have acted."""


class NoAnswer(Exception):
    """The shop may have acted."""


class Answer(NamedTuple):
    status: int
    body: bytes


class Connection:
    def __init__(
        self, settings: ShopSettings, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        key = settings.api_key and settings.api_key.get_secret_value()
        self._timeout = settings.timeout
        self._client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(None, connect=settings.timeout / 2),
            # A kept connection can fail after a request is written, and leave its fate unknown.
            limits=httpx.Limits(max_keepalive_connections=0),
            transport=transport,
        )

    async def call(self, method: str, url: httpx.URL, **options: Any) -> Answer:
        """Never repeats a request, and follows no redirect. Raises NotSent or NoAnswer."""
        body = bytearray()
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._client.stream(method, url, **options) as response,
            ):
                async for part in response.aiter_bytes():
                    body += part
                    if len(body) > MAX_ANSWER_BYTES:
                        raise NoAnswer(f"its answer is over {MAX_ANSWER_BYTES:,} bytes")
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise NotSent("it cannot be reached") from None
        except (httpx.HTTPError, TimeoutError) as error:
            raise NoAnswer(f"it gave no whole answer: {type(error).__name__}") from None
        return Answer(response.status_code, bytes(body))
