"""Sentence embeddings from an OpenAI-compatible server."""

import asyncio
from collections.abc import Sequence
from functools import cache
from itertools import batched
from threading import Thread

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from deskhand.infra.embeddings.vectors import Vectors, readable, unit
from deskhand.infra.http_client import (
    MAX_RESPONSE_BYTES,
    HttpClient,
    HttpError,
    HttpResponse,
    ResponseTooLarge,
    append_path,
    bearer_header,
)
from deskhand.infra.settings import EmbeddingSettings, SetupError
from deskhand.language.privacy.masking import mask

MAX_DIMENSIONS = 4_096
BYTES_PER_NUMBER = 64
"""The most that a number in a response may take, with its indentation."""
RETRYABLE_STATUSES = {408, 429}

_ADVICE = {
    400: "Check embedding.model, or lower embedding.batch_size or embedding.max_characters.",
    401: "Check embedding.api_key.",
    403: "Check embedding.api_key.",
    404: "Check embedding.base_url and embedding.model.",
    413: "Lower embedding.batch_size or embedding.max_characters.",
}


class EndpointFailed(SetupError):
    """The server gave no usable vectors. The message holds no ticket text and no key."""


class EndpointDown(EndpointFailed):
    """The server is unavailable. It may answer later, with no change to the settings."""


class _Item(BaseModel):
    index: int
    embedding: list[FiniteFloat]


class _Answer(BaseModel):
    data: list[_Item]


class RemoteModel:
    """An embedding model on a server."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        """Embed one word, to learn the vectors' length."""
        self._settings = settings
        self._url = append_path(str(settings.base_url), "embeddings")
        self._http = HttpClient(
            bearer_header(settings.api_key),
            timeout=settings.timeout,
            max_bytes=MAX_RESPONSE_BYTES + settings.batch_size * MAX_DIMENSIONS * BYTES_PER_NUMBER,
            keep_alive=True,
        )
        self._server = append_path(str(settings.base_url), "").copy_with(userinfo=b"")
        self.dimensions: int = self._request(["a"]).shape[1]
        self.identity = f"{self._server} {settings.model} {self.dimensions}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector per text.

        Personal details are masked before a text is cut, since half of one is not recognised.
        """
        batches = [np.zeros((0, self.dimensions), np.float32)]
        for batch in batched(texts, self._settings.batch_size, strict=False):
            batches.append(
                self._request([mask(text)[: self._settings.max_characters] for text in batch])
            )
            if (length := batches[-1].shape[1]) != self.dimensions:
                problem = f"now gives {length} dimensions, not {self.dimensions}. Restart Deskhand."
                raise EndpointFailed(self._about(problem))
        return np.vstack(batches)

    def _request(self, texts: Sequence[str]) -> Vectors:
        response = asyncio.run_coroutine_threadsafe(self._post(texts), _loop()).result()
        if not response.is_success:
            status = response.status
            failure = (
                EndpointDown if status >= 500 or status in RETRYABLE_STATUSES else EndpointFailed
            )
            raise failure(self._about(f"answered {status}. {_ADVICE.get(status, '')}".strip()))
        try:
            items = sorted(_Answer.model_validate_json(response.body).data, key=lambda i: i.index)
        except ValidationError:
            raise EndpointFailed(self._about("did not answer with embeddings.")) from None
        lengths = {len(item.embedding) for item in items}
        if [item.index for item in items] != list(range(len(texts))) or len(lengths) > 1:
            raise EndpointFailed(self._about("did not give one like vector for each text."))
        if (length := lengths.pop()) > MAX_DIMENSIONS:
            problem = f"gives {length} dimensions, and the limit is {MAX_DIMENSIONS}."
            raise EndpointFailed(self._about(problem))
        vectors = unit(np.array([item.embedding for item in items], np.float32))
        if not readable(vectors).all():
            raise EndpointFailed(self._about("gave an empty vector."))
        return vectors

    async def _post(self, texts: Sequence[str]) -> HttpResponse:
        body = {"model": self._settings.model, "input": texts, "encoding_format": "float"}
        try:
            return await self._http.request("POST", self._url, json=body)
        except ResponseTooLarge:
            raise EndpointFailed(self._about("did not answer with embeddings.")) from None
        except HttpError as error:
            problem = f"cannot be reached ({error.kind})."
            if isinstance(error.__cause__, TimeoutError):
                problem = f"took longer than {self._settings.timeout:g} s."
        raise EndpointDown(self._about(problem))

    def _about(self, problem: str) -> str:
        return f"The embeddings server at {self._server} {problem}"


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Return the event loop that requests run on.

    Callers block, but only an asynchronous request can be given a deadline for all of it.
    """
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="embeddings", daemon=True).start()
    return loop
