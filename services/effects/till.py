"""The shop's endpoint for actions, and what each of its answers proves."""

from enum import Enum, auto
from typing import Literal, NamedTuple

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from deskhand.contracts.after_sales import Action
from deskhand.contracts.text import clean
from deskhand.shop.connection import Answer, Connection, NoAnswer, NotSent

_TRY_LATER = (408, 425, 429)


class Fate(Enum):
    DONE = auto()
    REFUSED = auto()
    ABSENT = auto()
    """The shop has not received it."""
    UNCERTAIN = auto()
    """Asking the shop later may tell."""
    UNKNOWABLE = auto()


class Report(NamedTuple):
    fate: Fate
    detail: str | None = None


class _Body(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    status: Literal["done", "refused", "absent", "pending"] | None = None
    reference: str | None = None
    detail: str | None = None


class Till:
    def __init__(self, connection: Connection, url: str) -> None:
        self._connection = connection
        self._url = httpx.URL(url)

    async def perform(self, action: Action, key: str) -> Report:
        try:
            answer = await self._connection.call(
                "POST",
                self._url,
                json=action.model_dump(mode="json"),
                headers={"Idempotency-Key": key},
            )
        except NotSent as error:
            return Report(Fate.ABSENT, f"The shop was called, but {error}.")
        except NoAnswer as error:
            return Report(Fate.UNCERTAIN, f"The shop was called, but {error}.")
        body = _read(answer)
        if report := _verdict(answer, body):
            return report
        said = _line(f"The shop answered {answer.status}. {body.detail or ''}")
        if answer.status == httpx.codes.TOO_MANY_REQUESTS:
            return Report(Fate.ABSENT, said)
        certain = 400 <= answer.status < 500 and answer.status not in (409, *_TRY_LATER)
        return Report(Fate.REFUSED if certain else Fate.UNCERTAIN, said)

    async def look_up(self, key: str) -> Report:
        """Only the word "absent" allows a repeat: a 404 may mean that there is no such call."""
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{key}")
        try:
            answer = await self._connection.call("GET", url)
        except (NotSent, NoAnswer) as error:
            return Report(Fate.UNCERTAIN, f"The shop was asked about it, but {error}.")
        body = _read(answer)
        if body.status == "absent":
            return Report(Fate.ABSENT)
        if report := _verdict(answer, body):
            return report
        passing = body.status == "pending" or answer.status in (500, 502, 503, 504, *_TRY_LATER)
        said = f"The shop was asked about it, and answered {answer.status} with no verdict."
        return Report(Fate.UNCERTAIN if passing else Fate.UNKNOWABLE, said)


def _verdict(answer: Answer, body: _Body) -> Report | None:
    """A status code alone confirms nothing: any web page answers 200."""
    if body.status == "done" and httpx.codes.is_success(answer.status):
        return Report(Fate.DONE, _line(body.reference))
    if body.status == "refused":
        return Report(Fate.REFUSED, _line(f"The shop refused it. {body.detail or ''}"))
    return None


def _read(answer: Answer) -> _Body:
    try:
        return _Body.model_validate_json(answer.body)
    except ValidationError:
        return _Body()


def _line(text: str | None) -> str | None:
    return str(clean(text or ""))[:500] or None
