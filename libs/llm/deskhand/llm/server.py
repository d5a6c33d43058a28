"""One request to an OpenAI-compatible server."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import structlog
from pydantic import SecretStr, ValidationError

from deskhand.infra.http_client import (
    HttpClient,
    HttpError,
    HttpResponse,
    ResponseTooLarge,
    append_path,
    bearer_header,
)
from deskhand.infra.settings.llm import ModelSettings
from deskhand.llm.completion import Completion
from deskhand.llm.failures import ADVICE, RequestFailed
from deskhand.llm.prompt import Message
from deskhand.llm.request_options import RequestOptions

MAX_RESPONSE_BYTES = 1 << 20
CONNECT_SECONDS = 5
LONGEST_RETRY_AFTER = 600
LOGGED_CHARACTERS = 200

_BAD_REQUEST_STATUSES = (400, 413, 422)

log = structlog.get_logger()


class Server:
    """The chat completions endpoint of one model."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._options = RequestOptions()
        self._url = append_path(str(settings.base_url), "chat/completions")
        key = bearer_header(settings.api_key or SecretStr("none"))
        self._http = HttpClient(
            {**key, "Accept-Encoding": "identity"},
            timeout=None,
            connect_timeout=CONNECT_SECONDS,
            max_bytes=MAX_RESPONSE_BYTES,
        )

    async def complete(self, messages: Sequence[Message], schema: Mapping[str, Any]) -> Completion:
        """Request a completion, and wait for as long as the server takes. Raises RequestFailed."""
        settings = self._settings
        fields = self._options.fields(schema, settings.max_output_tokens)
        request = {"model": settings.model, "messages": messages, **fields, **settings.extra_body}
        try:
            response = await self._http.request("POST", self._url, json=request)
        except ResponseTooLarge:
            raise RequestFailed("too_large") from None
        except HttpError:
            raise RequestFailed("connection") from None
        if not response.is_success:
            raise self._failure(response, fields)
        try:
            return Completion.model_validate_json(response.body)
        except ValidationError:
            raise RequestFailed("not_a_completion") from None

    def _failure(self, response: HttpResponse, sent: Mapping[str, Any]) -> RequestFailed:
        """Return the failure that an error response stands for.

        Little of the body is logged: some servers go on to repeat the prompt, or the key.
        """
        status, code = response.status, f"http_{response.status}"
        if status in _BAD_REQUEST_STATUSES:
            text = response.body.decode(errors="replace")
            if self._options.adapt(sent, text):
                return RequestFailed("unsupported_field", retry_after=0, outage=False)
            error_text = text[:LOGGED_CHARACTERS]
            log.warning("a request was refused", model=self._settings.model, error_text=error_text)
            return RequestFailed(code, outage=False)
        if advice := ADVICE.get(code):
            log.error(f"the model's server answers {status}. {advice}", model=self._settings.model)
        return RequestFailed(
            code, retry_after=_retry_after(response.headers.get("Retry-After", ""))
        )


def _retry_after(header: str) -> float | None:
    """Return the seconds that a Retry-After header asks for. It holds seconds or a date."""
    for seconds in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
        with suppress(ValueError):
            return min(max(0.0, seconds(header)), LONGEST_RETRY_AFTER)
    return None
