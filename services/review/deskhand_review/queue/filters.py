"""The filter and the cursor of a queue page, which are kept in its URL."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, NamedTuple, Self, override
from urllib.parse import urlencode

from pydantic import BaseModel, BeforeValidator, Field

from deskhand.contracts.text import OptionalLabel

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class QueuePosition(NamedTuple):
    """A ticket's sort key in the queue. Its text form is the page cursor."""

    waiting_since: datetime
    ticket_id: str

    @override
    def __str__(self) -> str:
        return f"{(self.waiting_since - _EPOCH) // _MICROSECOND}-{self.ticket_id}"

    @classmethod
    def parse(cls, text: str) -> Self:
        ticks, ticket_id = text.split("-")
        return cls(_EPOCH + int(ticks) * _MICROSECOND, ticket_id)


Cursor = Annotated[str, Field(pattern=r"^[0-9]{1,17}-[0-9a-f]{32}$")]


class QueueFilter(BaseModel):
    """The part of the queue that a reviewer works through."""

    q: OptionalLabel = None
    reason: OptionalLabel = None
    intent: OptionalLabel = None
    view: Literal["", "unclaimed", "mine", "overdue"] = ""
    after: Annotated[Cursor | None, BeforeValidator(lambda text: text or None)] = None

    @property
    def query(self) -> str:
        """Return the query string that keeps the filter and starts from the top."""
        chosen = self.model_dump(exclude={"after"}, exclude_defaults=True)
        return f"?{urlencode(chosen)}" if chosen else ""
