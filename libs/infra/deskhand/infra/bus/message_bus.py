"""Envelopes over a transport: routed, validated on arrival, and never dropped in silence."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, NoReturn

import structlog
from pydantic import ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.envelope import Envelope
from deskhand.infra.bus.cancellation import raise_if_cancelled
from deskhand.infra.bus.transport import (
    FINISH_SECONDS,
    BusRecord,
    BusUnavailable,
    RecordHandler,
    Transport,
)

DEAD_LETTERS = "dead-letters"
DEAD_LETTER_BYTES = 4_000_000
"""No valid envelope is longer, and this leaves room in the record for the cause."""
RETRY_SECONDS = 1

log = structlog.get_logger()


class TracedEnvelope(NamedTuple):
    """An envelope, and the W3C trace context that travels in its headers."""

    envelope: Envelope
    traceparent: str


type Handler = Callable[[Sequence[TracedEnvelope]], Awaitable[None]]


class Bus:
    """Sends and receives envelopes.

    `outages` are the exceptions which mean "try later", not "this message is bad".
    """

    def __init__(self, transport: Transport, *, outages: Sequence[type[Exception]] = ()) -> None:
        self.transport = transport
        self.consumed: set[str] = set()
        self._outages: tuple[type[Exception], ...] = (BusUnavailable, *outages)

    async def send(self, deliveries: Iterable[TracedEnvelope]) -> None:
        """Publish the envelopes.

        Return once every address has its copy, or raise BusUnavailable.
        """
        if records := [record for delivery in deliveries for record in _records(delivery)]:
            await self.transport.publish(records)

    async def receive(
        self, address: str, handle: Handler, *, grace: float = FINISH_SECONDS
    ) -> NoReturn:
        """Consume an address, and pass its valid messages to `handle`.

        A batch is delivered at least once, so `handle` must be idempotent.

        An invalid message goes to the dead letters. `grace` is as in `Transport.consume`.
        """

        async def validate_and_deliver(records: Sequence[BusRecord]) -> None:
            valid = []
            for record in records:
                try:
                    envelope = Envelope.model_validate_json(record.value)
                except ValidationError as error:
                    await self._dead_letter(record, describe_errors(error.errors()))
                else:
                    valid.append(TracedEnvelope(envelope, record.headers.get("traceparent", "")))
            if valid:
                await self.deliver(address, valid, handle)

        self.consumed.add(address)
        await self.transport.consume(address, validate_and_deliver, grace=grace)

    async def receive_dead_letters(self, handle: RecordHandler) -> NoReturn:
        """Consume the dead letters.

        Each has its old address and the cause in the headers `address` and `error`.
        """
        await self.transport.consume(DEAD_LETTERS, partial(self._retry_through_outages, handle))

    async def deliver(self, address: str, batch: Sequence[TracedEnvelope], handle: Handler) -> None:
        """Pass a batch to `handle`, and retry through outages.

        A message that makes `handle` raise anything else goes to the dead letters, and the rest of
        its batch goes on.
        """
        try:
            await self._retry_through_outages(handle, batch)
        except Exception as error:
            if len(batch) > 1:
                for delivery in batch:
                    await self.deliver(address, [delivery], handle)
            else:
                [record] = _records(batch[0], {address})
                log.exception("handler failed", conversation_id=record.key)
                await self._dead_letter(record, f"the handler raised {type(error).__name__}")

    async def _dead_letter(self, record: BusRecord, cause: str) -> None:
        headers = {"address": record.address, "error": cause[:2000]}
        log.error("dead letter", conversation_id=record.key[:64], **headers)
        headers["traceparent"] = record.headers.get("traceparent", "")[:64]
        dead = BusRecord(DEAD_LETTERS, record.key[:64], record.value[:DEAD_LETTER_BYTES], headers)
        await self._retry_through_outages(self.transport.publish, [dead])

    async def _retry_through_outages[T](
        self, work: Callable[[T], Awaitable[None]], batch: T
    ) -> None:
        while True:
            try:
                return await work(batch)
            except self._outages as error:
                log.warning("waiting for an outage to end", error=repr(error))
                raise_if_cancelled()
                await asyncio.sleep(RETRY_SECONDS)


def _records(delivery: TracedEnvelope, addresses: set[str] | None = None) -> list[BusRecord]:
    envelope, traceparent = delivery
    if not (addresses := addresses or envelope.addresses):
        return []
    value, headers = envelope.model_dump_json().encode(), {"traceparent": traceparent}
    return [BusRecord(address, envelope.conversation_id, value, headers) for address in addresses]
