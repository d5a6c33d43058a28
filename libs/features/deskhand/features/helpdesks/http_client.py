"""HTTP to a helpdesk, and what each failure proves."""

from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.infra.http_client import HttpClient, NoResponse, NotSent

# A wrong token is mended in time, and the reply should then go out.
_TRY_LATER = (401, 403, 408, 425, 429)


class HelpdeskError(Exception):
    """A call to a helpdesk failed. The message is written for the delivery log."""


class TemporaryFailure(HelpdeskError):
    """The helpdesk has done nothing, and may do it later."""


class Refused(HelpdeskError):
    """The helpdesk has done nothing, and will not."""


class OutcomeUnknown(HelpdeskError):
    """The helpdesk may have done it."""


class HelpdeskClient:
    """Calls a helpdesk's API, and raises a HelpdeskError that says what a failure proves."""

    def __init__(self, base: str, headers: dict[str, str], timeout: float) -> None:
        self._base = base
        self._http = HttpClient(headers, timeout=timeout)

    async def get[Shape: BaseModel](self, path: str, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate_json(await self.call("GET", path))
        except ValidationError as error:
            problem = describe_errors(error.errors()[:3])
            raise TemporaryFailure(f"GET {path} gave an unexpected answer. {problem}") from None

    async def call(self, method: str, path: str, json: dict[str, Any] | None = None) -> bytes:
        url = httpx.URL(f"{self._base}{path}")
        try:
            status, _, body = await self._http.request(method, url, json=json)
        except NotSent as error:
            raise TemporaryFailure(f"The helpdesk was called, but {error}.") from None
        except NoResponse as error:
            raise OutcomeUnknown(f"The helpdesk was called, but {error}.") from None
        if httpx.codes.is_success(status):
            return body
        detail = f"The helpdesk answered {status} to {method} {path}."
        if httpx.codes.is_server_error(status):
            raise OutcomeUnknown(detail)
        if status in _TRY_LATER or httpx.codes.is_redirect(status):
            raise TemporaryFailure(detail)
        raise Refused(detail)
