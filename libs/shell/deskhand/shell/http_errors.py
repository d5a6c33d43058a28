"""HTTP errors as RFC 9457 problem documents."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskhand.contracts.base import describe_errors
from deskhand.contracts.refusal import Refusal
from deskhand.infra.store import StoreUnavailable

MAX_REQUEST_BYTES = 4 * 1024 * 1024


class Problem(BaseModel):
    """What went wrong, as RFC 9457 describes it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str


PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "description": "The request was refused, and nothing changed.",
        "content": {"application/problem+json": {"schema": Problem.model_json_schema()}},
    }
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(document.model_dump_json(), status, headers, "application/problem+json")


def describe_request(error: RequestValidationError) -> str:
    """Return the errors, with each field named as its sender did: no `body` or `query` prefix."""
    return describe_errors({**item, "loc": item["loc"][1:]} for item in error.errors())


def add_error_handlers(app: FastAPI) -> None:
    app.add_middleware(_SizeLimit)

    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> Response:
        return problem(refusal.status, str(refusal), refusal.headers)

    @app.exception_handler(HTTPException)
    async def failed(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            where = f"{first['ctx']['error']} at character {first['loc'][-1]}"
            return problem(400, f"The request is not valid JSON: {where}.")
        if first["loc"] == ("body",) and first["type"] == "missing":
            return problem(400, "The request is empty. Send a JSON object.")
        if isinstance(error.body, bytes):
            return problem(415, "Send JSON, with the header Content-Type: application/json.")
        return problem(422, describe_request(error))

    @app.exception_handler(StoreUnavailable)
    async def unavailable(_: Request, __: StoreUnavailable) -> Response:
        detail = "The database is unavailable. Try again, with the same Idempotency-Key if any."
        return problem(503, detail, {"Retry-After": "2"})

    @app.exception_handler(Exception)
    async def crashed(_: Request, __: Exception) -> Response:
        return problem(500, "Deskhand failed on this request. Its log has the cause.")


class _SizeLimit:
    """Refuses large requests. Starlette's own limit answers in plain text, and names no size."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_REQUEST_BYTES:
                raise HTTPException(413, f"A request may have {MAX_REQUEST_BYTES:,} bytes at most.")
            return message

        await self._app(scope, receive_within_limit, send)
