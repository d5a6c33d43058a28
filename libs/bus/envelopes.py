"""Envelopes over a transport: routed, validated on arrival, and never dropped in silence."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple, NoReturn

import structlog
from pydantic import ValidationError

from deskhand.bus.transport import BusUnavailable, Record, Transport
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.model import describe
from deskhand.contracts.vocabulary import ErrorCode

DEAD_LETTERS = "dead-letters"
RETRY_SECONDS = 1

log = structlog.get_logger()


class Delivery(NamedTuple):
    """An envelope, and the W3C trace context that travels in its headers."""

    envelope: Envelope
    traceparent: str


Handler = Callable[[Sequence[Delivery]], Awaitable[None]]


class Bus:
    """`outages` are the exceptions which mean "try later", not "this message is bad"."""

    def __init__(self, transport: Transport, *, outages: Sequence[type[Exception]] = ()) -> None:
        self.transport = transport
        self._outages: tuple[type[Exception], ...] = (BusUnavailable, *outages)

    async def send(self, deliveries: Iterable[Delivery]) -> None:
        """Return once every address has its copy, or raise BusUnavailable."""
        records: list[Record] = []
        for envelope, traceparent in deliveries:
            if addresses := envelope.addresses:
                value, headers = envelope.model_dump_json().encode(), {"traceparent": traceparent}
                records += (
                    Record(to, envelope.conversation_id, value, headers) for to in addresses
                )
        if records:
            await self.transport.publish(records)

    async def receive(self, address: str, handle: Handler) -> NoReturn:
        """Deliver batches at least once, so `handle` must be idempotent.

        A batch waits out an outage. A message that is invalid, or that makes `handle` raise
        anything else, goes to the dead letters, and the rest of its batch goes on.
        """

        async def handle_through_outages(records: Sequence[Record]) -> None:
            while True:
                try:
                    return await self._handle(records, handle)
                except self._outages as error:
                    log.warning("batch waits for an outage", address=address, error=repr(error))
                    await asyncio.sleep(RETRY_SECONDS)

        await self.transport.consume(address, handle_through_outages)

    async def _handle(self, records: Sequence[Record], handle: Handler) -> None:
        valid, deliveries = [], []
        for record in records:
            try:
                envelope = Envelope.model_validate_json(record.value)
            except ValidationError as error:
                await self._bury(record, ErrorCode.INVALID_MESSAGE, describe(error.errors()))
            else:
                valid.append(record)
                deliveries.append(Delivery(envelope, record.headers.get("traceparent", "")))
        try:
            if deliveries:
                await handle(deliveries)
        except self._outages:
            raise
        except Exception as error:
            if len(valid) > 1:
                for record in valid:
                    await self._handle([record], handle)
            else:
                log.exception("handler failed", conversation_id=valid[0].key)
                await self._bury(valid[0], ErrorCode.AGENT_ERROR, type(error).__name__)

    async def _bury(self, record: Record, code: ErrorCode, detail: str) -> None:
        headers = {"address": record.address, "error_code": code, "error": detail[:2000]}
        log.error("dead letter", conversation_id=record.key, **headers)
        dead = record._replace(address=DEAD_LETTERS, headers={**record.headers, **headers})
        await self.transport.publish([dead])
