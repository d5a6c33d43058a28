"""Which part of the queue a reviewer works through. It travels in the address."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, NamedTuple, Self, override
from urllib.parse import urlencode

from pydantic import BaseModel, BeforeValidator, Field

from deskhand.contracts.text import OptionalLabel

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


class QueuePosition(NamedTuple):
    """In the queue's order."""

    waiting_since: datetime
    ticket_id: str

    @override
    def __str__(self) -> str:
        return f"{(self.waiting_since - _EPOCH) // _TICK}-{self.ticket_id}"

    @classmethod
    def parse(cls, text: str) -> Self:
        ticks, ticket_id = text.split("-")
        return cls(_EPOCH + int(ticks) * _TICK, ticket_id)


Cursor = Annotated[str, Field(pattern=r"^[0-9]{1,17}-[0-9a-f]{32}$")]


class QueueFilter(BaseModel):
    q: OptionalLabel = None
    reason: OptionalLabel = None
    intent: OptionalLabel = None
    view: Literal["", "unclaimed", "mine", "overdue"] = ""
    after: Annotated[Cursor | None, BeforeValidator(lambda text: text or None)] = None

    @property
    def query(self) -> str:
        """For a link that keeps the filter, and starts from the top."""
        chosen = self.model_dump(exclude={"after"}, exclude_defaults=True)
        return f"?{urlencode(chosen)}" if chosen else ""
