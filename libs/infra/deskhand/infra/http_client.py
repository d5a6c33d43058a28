"""The HTTP client for every call to another system.

It limits a call's time and a response's size, never repeats a request and follows no redirect. A
failure says whether the request may have arrived.
"""

import asyncio
import os
import ssl
import zlib
from collections.abc import Mapping
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

import httpx
from pydantic import SecretStr

MAX_RESPONSE_BYTES = 4 * 1024 * 1024

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class HttpError(Exception):
    """A call brought no whole response. The message is a clause with no URL, header or body."""

    @property
    def kind(self) -> str:
        """The name of the underlying error, such as `ConnectError`."""
        return type(self.__cause__ or self).__name__


class NotSent(HttpError):
    """No connection was made, so the other side cannot have acted."""


class NoResponse(HttpError):
    """The request may have arrived, so the other side may have acted."""


class ResponseTooLarge(NoResponse):
    """The response's body is over the client's limit."""


class HttpResponse(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def is_success(self) -> bool:
        return httpx.codes.is_success(self.status)


class HttpClient:
    """Makes calls with the same headers and limits.

    `timeout` is the seconds for a whole call, or None if the caller keeps the time. Connecting may
    take half of it, or `connect_timeout`.

    Without `keep_alive`, each call has a connection and a pool of its own. A kept connection can
    fail after a request is written, which leaves the outcome unknown, and a shared pool scans all
    its connections for each call, which is slow with hundreds in flight.
    """

    def __init__(
        self,
        headers: Mapping[str, str],
        *,
        timeout: float | None,
        connect_timeout: float | None = None,
        max_bytes: int = MAX_RESPONSE_BYTES,
        keep_alive: bool = False,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._headers = {"Accept-Encoding": "gzip", **headers}
        self._timeout = timeout
        self._connect_timeout = connect_timeout or (timeout and timeout / 2)
        self._max_bytes = max_bytes
        self._transport = transport
        self._shared = self._new_client() if keep_alive else None

    async def request(self, method: str, url: httpx.URL | str, **options: Any) -> HttpResponse:
        """Send a request, with httpx's `options`, and read the response. Raises HttpError."""
        response = await self._send(method, url, **options)
        body, encoding = response.body, response.headers.get("Content-Encoding", "")
        if encoding.lower() in ("gzip", "deflate") and len(body) <= self._max_bytes:
            try:  # httpx would unpack each chunk whole, however large it turns out to be
                body = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(body, self._max_bytes + 1)
            except zlib.error:
                raise NoResponse("its answer cannot be unpacked") from None
        if len(body) > self._max_bytes:
            raise ResponseTooLarge(f"its answer is over {self._max_bytes:,} bytes")
        return response._replace(body=body)

    async def request_ignoring_body(
        self, method: str, url: httpx.URL | str, **options: Any
    ) -> HttpResponse:
        """Like `request`, but return an empty body, whatever its size or encoding was."""
        return (await self._send(method, url, **options))._replace(body=b"")

    async def _send(self, method: str, url: httpx.URL | str, **options: Any) -> HttpResponse:
        """Return the response with its raw body, which is cut off soon after the limit."""
        body = bytearray()
        try:
            async with (
                nullcontext(self._shared) if self._shared else self._new_client() as client,
                asyncio.timeout(self._timeout),
                client.stream(method, url, **options) as response,
            ):
                assert isinstance(response.stream, httpx.AsyncByteStream)
                async for chunk in response.stream:
                    body += chunk
                    if len(body) > self._max_bytes:
                        break
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NotSent("it cannot be reached") from error
        except (httpx.HTTPError, OSError) as error:  # TimeoutError is an OSError
            raise NoResponse(f"it gave no whole answer: {type(error).__name__}") from error
        return HttpResponse(response.status_code, response.headers, bytes(body))

    def _new_client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            headers=self._headers,
            timeout=httpx.Timeout(None, connect=self._connect_timeout),
            verify=_tls_context(),
            transport=self._transport,
        )


def bearer_header(key: SecretStr | None) -> dict[str, str]:
    """Return the `Authorization` header for a key, or no header if there is no key."""
    return {"Authorization": f"Bearer {key.get_secret_value().strip()}"} if key else {}


def append_path(base: httpx.URL | str, path: str) -> httpx.URL:
    """Return `base` with `path` after its own path. Its query is kept."""
    url = httpx.URL(base)
    return url.copy_with(path=f"{url.path.rstrip('/')}/{path}")


@cache
def _tls_context() -> ssl.SSLContext:
    """Trust certifi's and the system's authorities, unless the environment names others."""
    context = httpx.create_ssl_context()
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        context.load_default_certs()
    return context
