"""HTTP to a helpdesk, and what each failure proves."""

from functools import cached_property
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from deskhand.contracts.model import describe
from deskhand.shop.connection import Line, NoAnswer, NotSent

# A wrong token is mended in time, and the reply should then go out.
_TRY_LATER = (401, 403, 408, 425, 429)


class HelpdeskError(Exception):
    """The message is written for the delivery log."""


class NotNow(HelpdeskError):
    """The helpdesk has done nothing, and may do it later."""


class Refused(HelpdeskError):
    """The helpdesk has done nothing, and will not."""


class InDoubt(HelpdeskError):
    """The helpdesk may have done it."""


class Api:
    def __init__(self, base: str, headers: dict[str, str], timeout: float) -> None:
        self._base = base
        self._headers = headers
        self._timeout = timeout

    @cached_property
    def _line(self) -> Line:
        """Made on first use: the gateway only listens to a helpdesk."""
        return Line(self._headers, self._timeout)

    async def get[Shape: BaseModel](self, path: str, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate_json(await self.call("GET", path))
        except ValidationError as error:
            problem = describe(error.errors()[:3])
            raise NotNow(f"GET {path} gave an unexpected answer. {problem}") from None

    async def call(self, method: str, path: str, json: dict[str, Any] | None = None) -> bytes:
        url = httpx.URL(f"{self._base}{path}")
        try:
            status, body = await self._line.call(method, url, json=json)
        except NotSent as error:
            raise NotNow(f"The helpdesk was called, but {error}.") from None
        except NoAnswer as error:
            raise InDoubt(f"The helpdesk was called, but {error}.") from None
        if httpx.codes.is_success(status):
            return body
        said = f"The helpdesk answered {status} to {method} {path}."
        if httpx.codes.is_server_error(status):
            raise InDoubt(said)
        if status in _TRY_LATER or httpx.codes.is_redirect(status):
            raise NotNow(said)
        raise Refused(said)
