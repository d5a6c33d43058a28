"""The contract that the in-process queues and Kafka both keep."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple, NoReturn, Protocol

MAX_BATCH = 1_024
FINISH_SECONDS = 10


class BusUnavailable(Exception):
    """Records could not be confirmed as published. Some of them may arrive all the same."""


class BusRecord(NamedTuple):
    """A message as bytes, with its address, partition key and headers."""

    address: str
    key: str
    value: bytes
    headers: Mapping[str, str]


type RecordHandler = Callable[[Sequence[BusRecord]], Awaitable[None]]


class Transport(Protocol):
    """Moves records between services."""

    durable: bool
    """Whether published records outlive this process."""

    async def publish(self, records: Sequence[BusRecord]) -> None:
        """Return once all records are accepted, or raise BusUnavailable."""

    async def consume(
        self, address: str, handle: RecordHandler, *, grace: float = FINISH_SECONDS
    ) -> NoReturn:
        """Hand over whatever is waiting, one batch at a time, never waiting to fill one.

        Consumers of one address share its records, and records with one key keep their order.
        A batch is delivered again unless `handle` returned. What `handle` raises is raised.
        If this is cancelled, the batch in hand gets `grace` seconds to finish.

        `BROADCAST` differs: every consumer gets the records published while it listens, and may
        miss some.
        """

    def lag(self, address: str) -> int:
        """Return how many records are known to wait for this process's consumer of `address`."""

    async def close(self) -> None: ...
