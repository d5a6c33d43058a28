"""A request that is turned down, in words that the API and the console can both show."""

from collections.abc import Mapping
from typing import ClassVar, override


class Refusal(Exception):
    """A refused request. Nothing has changed when one is raised."""

    status: ClassVar[int]
    message: ClassVar[str]
    """Written for the caller. It serves unless the refusal is raised with a message of its own."""
    retry_after: int | None = None
    """Seconds, if the same request may succeed later."""

    @override
    def __str__(self) -> str:
        return super().__str__() or self.message

    @property
    def headers(self) -> Mapping[str, str]:
        return {} if self.retry_after is None else {"Retry-After": str(self.retry_after)}


class Conflict(Refusal):
    """The resource is not in a state that allows the request."""

    status = 409
