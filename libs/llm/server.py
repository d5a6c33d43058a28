"""One request to an OpenAI-compatible server. Only this module imports the OpenAI library."""

import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, cast

import httpx2
import openai
import structlog
from pydantic import ValidationError

from deskhand.llm.completion import Completion
from deskhand.llm.dialect import Dialect
from deskhand.llm.failures import ADVICE, RequestFailed
from deskhand.llm.prompt import Message
from deskhand.settings.llm import ModelSettings

MAX_RESPONSE_BYTES = 1 << 20
CONNECT_SECONDS = 5
LONGEST_RETRY_AFTER = 600
LOGGED_CHARACTERS = 200

_ABOUT_THE_REQUEST = (400, 413, 422)

log = structlog.get_logger()


class Server:
    """It keeps no connection open between requests, and so needs no closing."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._dialect = Dialect()
        self._completions = openai.AsyncOpenAI(
            base_url=str(settings.base_url),
            # Given none, the library would send OPENAI_API_KEY to whichever server this is.
            api_key=settings.api_key.get_secret_value() if settings.api_key else "none",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            default_headers={"Accept-Encoding": "identity"},
            http_client=httpx2.AsyncClient(
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
                event_hooks={"response": [_limit_size]},
            ),
        ).chat.completions.with_raw_response

    async def complete(self, messages: Sequence[Message], schema: Mapping[str, Any]) -> Completion:
        """Raises RequestFailed. It waits for as long as the server takes."""
        fields = self._dialect.fields(schema, self._settings.max_output_tokens)
        try:
            response = await self._completions.create(
                model=str(self._settings.model),
                messages=cast(Any, messages),
                extra_body=self._settings.extra_body,
                **fields,
            )
            return Completion.model_validate_json(response.content)
        except openai.APIStatusError as error:
            raise self._refusal(error.response, fields) from None
        except openai.APIConnectionError as error:
            too_large = isinstance(error.__cause__, _TooLarge)
            raise RequestFailed("too_large" if too_large else "connection") from None
        except ValidationError:
            raise RequestFailed("not_a_completion") from None

    def _refusal(self, response: httpx2.Response, sent: Mapping[str, Any]) -> RequestFailed:
        """Little of the body is logged: some servers go on to repeat the prompt, or the key."""
        status, code = response.status_code, f"http_{response.status_code}"
        if status in _ABOUT_THE_REQUEST:
            if self._dialect.adapt(sent, response.text):
                return RequestFailed("unsupported_field", retry_after=0, outage=False)
            complaint = response.text[:LOGGED_CHARACTERS]
            log.warning("a request was refused", model=self._settings.model, complaint=complaint)
            return RequestFailed(code, outage=False)
        if advice := ADVICE.get(code):
            log.error(f"the model's server answers {status}. {advice}", model=self._settings.model)
        return RequestFailed(
            code, retry_after=_retry_after(response.headers.get("Retry-After", ""))
        )


class _TooLarge(httpx2.ReadError):
    pass


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_RESPONSE_BYTES:
                raise _TooLarge(f"more than {MAX_RESPONSE_BYTES} bytes")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _limit_size(response: httpx2.Response) -> None:
    response.stream = _Limited(cast(httpx2.AsyncByteStream, response.stream))


def _retry_after(header: str) -> float | None:
    """The header holds seconds or a date."""
    for seconds in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
        with suppress(ValueError):
            return min(max(0.0, seconds(header)), LONGEST_RETRY_AFTER)
    return None
