"""The shop's endpoint for actions, and what each of its answers proves."""

from enum import Enum, auto
from typing import Literal, NamedTuple

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from deskhand.contracts.after_sales import Action
from deskhand.contracts.text import clean
from deskhand.infra.http_client import (
    HttpClient,
    HttpError,
    HttpResponse,
    NoResponse,
    NotSent,
    append_path,
)

_TRY_LATER = (408, 425, 429)


class CallOutcome(Enum):
    """What a call to the shop shows about an action."""

    DONE = auto()
    REFUSED = auto()
    ABSENT = auto()
    """The shop has not received it."""
    UNCERTAIN = auto()
    """Asking the shop later may tell."""
    UNKNOWABLE = auto()


class CallReport(NamedTuple):
    """A call's outcome, with the shop's reference or reason."""

    outcome: CallOutcome
    detail: str | None = None


class _Body(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    status: Literal["done", "refused", "absent", "pending"] | None = None
    reference: str | None = None
    detail: str | None = None


class ShopClient:
    """Asks the shop to perform actions, and what became of them."""

    def __init__(self, http: HttpClient, url: str) -> None:
        self._http = http
        self._url = httpx.URL(url)

    async def perform(self, action: Action, key: str) -> CallReport:
        try:
            response = await self._http.request(
                "POST",
                self._url,
                json=action.model_dump(mode="json"),
                headers={"Idempotency-Key": key},
            )
        except NotSent as error:
            return CallReport(CallOutcome.ABSENT, f"The shop was called, but {error}.")
        except NoResponse as error:
            return CallReport(CallOutcome.UNCERTAIN, f"The shop was called, but {error}.")
        body = _parse_body(response)
        if report := _final_report(response, body):
            return report
        detail = _one_line(f"The shop answered {response.status}. {body.detail or ''}")
        if response.status == httpx.codes.TOO_MANY_REQUESTS:
            return CallReport(CallOutcome.ABSENT, detail)
        certain = 400 <= response.status < 500 and response.status not in (409, *_TRY_LATER)
        return CallReport(CallOutcome.REFUSED if certain else CallOutcome.UNCERTAIN, detail)

    async def look_up(self, key: str) -> CallReport:
        """Ask the shop what became of an action.

        Only the word "absent" allows a repeat: a 404 may mean that there is no such call.
        """
        try:
            response = await self._http.request("GET", append_path(self._url, key))
        except HttpError as error:
            return CallReport(CallOutcome.UNCERTAIN, f"The shop was asked about it, but {error}.")
        body = _parse_body(response)
        if body.status == "absent":
            return CallReport(CallOutcome.ABSENT)
        if report := _final_report(response, body):
            return report
        temporary = body.status == "pending" or response.status in (500, 502, 503, 504, *_TRY_LATER)
        detail = f"The shop was asked about it, and answered {response.status} with no verdict."
        return CallReport(CallOutcome.UNCERTAIN if temporary else CallOutcome.UNKNOWABLE, detail)


def _final_report(response: HttpResponse, body: _Body) -> CallReport | None:
    """Return a report if the body says "done" or "refused".

    A status code alone confirms nothing: any web page answers 200.
    """
    if body.status == "done" and response.is_success:
        return CallReport(CallOutcome.DONE, _one_line(body.reference))
    if body.status == "refused":
        return CallReport(
            CallOutcome.REFUSED, _one_line(f"The shop refused it. {body.detail or ''}")
        )
    return None


def _parse_body(response: HttpResponse) -> _Body:
    try:
        return _Body.model_validate_json(response.body)
    except ValidationError:
        return _Body()


def _one_line(text: str | None) -> str | None:
    return str(clean(text or ""))[:500] or None
