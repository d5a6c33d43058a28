"""The HTTP client for the shop's endpoints."""

import httpx

from deskhand.infra.http_client import HttpClient, bearer_header
from deskhand.infra.settings.shop import ShopSettings


def shop_http_client(
    settings: ShopSettings, transport: httpx.AsyncBaseTransport | None = None
) -> HttpClient:
    """Return a client that has the shop's key and timeout."""
    headers = bearer_header(settings.api_key)
    return HttpClient(headers, timeout=settings.timeout, transport=transport)
