"""HTTP for calls that must not be made twice: a failure says whether the call went out."""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple

import httpx

from deskhand.infra.settings.after_sales import ShopSettings

MAX_ANSWER_BYTES = 4 * 1024 * 1024


class NotSent(Exception):
    """No connection was made, so the other side cannot have acted."""


class NoResponse(Exception):
    """The other side may have acted."""


class HttpResponse(NamedTuple):
    status: int
    body: bytes


class HttpClient:
    """`timeout` is for a whole call, and an answer may have `MAX_ANSWER_BYTES`."""

    def __init__(
        self,
        headers: Mapping[str, str],
        timeout: float,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._timeout = timeout
        self._client = httpx.AsyncClient(
            headers=headers,
            timeout=httpx.Timeout(None, connect=timeout / 2),
            # A kept connection can fail after a request is written, and leave its fate unknown.
            limits=httpx.Limits(max_keepalive_connections=0),
            transport=transport,
        )

    async def call(self, method: str, url: httpx.URL, **options: Any) -> HttpResponse:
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
                        raise NoResponse(f"its answer is over {MAX_ANSWER_BYTES:,} bytes")
        except httpx.ConnectError, httpx.ConnectTimeout:
            raise NotSent("it cannot be reached") from None
        except (httpx.HTTPError, TimeoutError) as error:
            raise NoResponse(f"it gave no whole answer: {type(error).__name__}") from None
        return HttpResponse(response.status_code, bytes(body))


class ShopConnection(HttpClient):
    """To the shop, with its key."""

    def __init__(
        self, settings: ShopSettings, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        key = settings.api_key and settings.api_key.get_secret_value()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(headers, settings.timeout, transport)
