"""One request to an OpenAI-compatible server."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

import httpx2
import structlog
from pydantic import ValidationError

from deskhand.infra.settings.llm import ModelSettings
from deskhand.llm.completion import Completion
from deskhand.llm.failures import ADVICE, RequestFailed
from deskhand.llm.prompt import Message
from deskhand.llm.request_options import RequestOptions

MAX_RESPONSE_BYTES = 1 << 20
CONNECT_SECONDS = 5
LONGEST_RETRY_AFTER = 600
LOGGED_CHARACTERS = 200

_ABOUT_THE_REQUEST = (400, 413, 422)

log = structlog.get_logger()


class Server:
    """Each request has a client of its own: a shared pool walks all its connections for each."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._dialect = RequestOptions()
        base = httpx2.URL(str(settings.base_url))
        self._url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        key = settings.api_key.get_secret_value() if settings.api_key else "none"
        self._client = partial(
            httpx2.AsyncClient,
            headers={"Authorization": f"Bearer {key}", "Accept-Encoding": "identity"},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            verify=httpx2.create_ssl_context(),
        )

    async def complete(self, messages: Sequence[Message], schema: Mapping[str, Any]) -> Completion:
        """Raises RequestFailed. It waits for as long as the server takes."""
        settings = self._settings
        fields = self._dialect.fields(schema, settings.max_output_tokens)
        request = {"model": settings.model, "messages": messages, **fields, **settings.extra_body}
        try:
            async with (
                self._client() as client,
                client.stream("POST", self._url, json=request) as response,
            ):
                body = await _read(response)
        except httpx2.HTTPError, OSError:
            raise RequestFailed("connection") from None
        if not response.is_success:
            raise self._refusal(response, body.decode(errors="replace"), fields)
        try:
            return Completion.model_validate_json(body)
        except ValidationError:
            raise RequestFailed("not_a_completion") from None

    def _refusal(
        self, response: httpx2.Response, text: str, sent: Mapping[str, Any]
    ) -> RequestFailed:
        """Little of the body is logged: some servers go on to repeat the prompt, or the key."""
        status, code = response.status_code, f"http_{response.status_code}"
        if status in _ABOUT_THE_REQUEST:
            if self._dialect.adapt(sent, text):
                return RequestFailed("unsupported_field", retry_after=0, outage=False)
            complaint = text[:LOGGED_CHARACTERS]
            log.warning("a request was refused", model=self._settings.model, complaint=complaint)
            return RequestFailed(code, outage=False)
        if advice := ADVICE.get(code):
            log.error(f"the model's server answers {status}. {advice}", model=self._settings.model)
        return RequestFailed(
            code, retry_after=_retry_after(response.headers.get("Retry-After", ""))
        )


async def _read(response: httpx2.Response) -> bytearray:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            raise RequestFailed("too_large")
    return body


def _retry_after(header: str) -> float | None:
    """The header holds seconds or a date."""
    for seconds in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
        with suppress(ValueError):
            return min(max(0.0, seconds(header)), LONGEST_RETRY_AFTER)
    return None
