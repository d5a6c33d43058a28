"""The Kafka transport: a topic and a consumer group per address.

Clients connect on first use and are replaced after an error, so a service starts, and carries on,
while the broker is down. aiokafka retries for ever, so every call here has a deadline.
"""

import asyncio
import ssl
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

import structlog
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from aiokafka.partitioner import murmur2

from deskhand.contracts.envelope import BROADCAST
from deskhand.infra.bus.cancellation import raise_if_cancelled, run_with_grace
from deskhand.infra.bus.transport import (
    FINISH_SECONDS,
    MAX_BATCH,
    BusRecord,
    BusUnavailable,
    RecordHandler,
)
from deskhand.infra.settings import KafkaSettings, SetupError

MAX_RECORD_BYTES = 4 * 1024 * 1024
CALL_SECONDS = 15
STOP_SECONDS = 3
COMMIT_SECONDS = 1
RECONNECT_SECONDS = 1

log = structlog.get_logger()


class KafkaTransport:
    """A `Transport` on Kafka."""

    durable = True

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._connection = _connection(settings)
        # Kafka deletes whole segments, so they must be short for the retention to hold.
        retention = int(settings.retention_hours * 3_600_000)
        self._topic_settings = {
            "max.message.bytes": str(MAX_RECORD_BYTES),
            "retention.ms": str(retention),
            "segment.ms": str(retention // 24),
        }
        self._created: set[str] = set()
        self._readers: dict[str, _Reader] = {}
        self._producer: AIOKafkaProducer | None = None
        self._connecting = asyncio.Lock()

    def topic(self, address: str) -> str:
        return f"{self._settings.topic_prefix}.{address}"

    async def publish(self, records: Sequence[BusRecord]) -> None:
        producer = None
        try:
            async with asyncio.timeout(CALL_SECONDS):
                await self._create_topics(record.address for record in records)
                producer = await self._connected_producer()
                await asyncio.gather(*await self._send(producer, records))
        except (KafkaError, OSError) as error:
            if producer is self._producer:
                await self.close()
            raise BusUnavailable(repr(error)) from error

    async def consume(
        self, address: str, handle: RecordHandler, *, grace: float = FINISH_SECONDS
    ) -> NoReturn:
        shared = address != BROADCAST
        while True:
            consumer = AIOKafkaConsumer(
                self.topic(address),
                **self._connection,
                group_id=self.topic(address) if shared else None,
                auto_offset_reset="earliest" if shared else "latest",
                enable_auto_commit=False,
                heartbeat_interval_ms=1000,
            )
            reader = self._readers[address] = _Reader(consumer, address, commits=shared)
            try:
                async with asyncio.timeout(CALL_SECONDS):
                    await self._create_topics([address])
                    await consumer.start()
                await reader.run(handle, grace)
            except (KafkaError, OSError) as error:
                log.warning("consumer reconnecting", topic=self.topic(address), error=repr(error))
            finally:
                await _best_effort(reader.commit())
                await _best_effort(consumer.stop())
            raise_if_cancelled()
            await asyncio.sleep(RECONNECT_SECONDS)

    def lag(self, address: str) -> int:
        return self._readers[address].lag if address in self._readers else 0

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await _best_effort(producer.stop())

    async def _send(self, producer: AIOKafkaProducer, records: Sequence[BusRecord]) -> list[Any]:
        """Send the records, and return a future for each batch's acknowledgement.

        Whole batches take a fraction of the cost of single records.
        """
        sizes: dict[str, int] = {}
        queues: defaultdict[tuple[str, int], deque[BusRecord]] = defaultdict(deque)
        for record in records:
            if (address := record.address) not in sizes:
                sizes[address] = len(await producer.partitions_for(self.topic(address)))
            queues[address, _hash(record.key) % sizes[address]].append(record)
        receipts = []
        for (address, partition), queue in queues.items():
            while queue:
                batch = producer.create_batch()
                while queue and _append(batch, queue[0]):
                    queue.popleft()
                topic = self.topic(address)
                receipts.append(await producer.send_batch(batch, topic, partition=partition))
        return receipts

    async def _connected_producer(self) -> AIOKafkaProducer:
        async with self._connecting:
            if self._producer is None:
                producer = AIOKafkaProducer(
                    **self._connection,
                    enable_idempotence=True,
                    max_request_size=MAX_RECORD_BYTES,
                    max_batch_size=256 * 1024,
                )
                try:
                    await producer.start()
                except BaseException:
                    await _best_effort(producer.stop())
                    raise
                self._producer = producer
            return self._producer

    async def _create_topics(self, addresses: Iterable[str]) -> None:
        if not (missing := set(addresses) - self._created):
            return
        topics = [
            NewTopic(
                self.topic(address),
                self._settings.partitions,
                self._settings.replication,
                topic_configs=self._topic_settings,
            )
            for address in missing
        ]
        admin = AIOKafkaAdminClient(**self._connection)
        try:
            await admin.start()
            response = await admin.create_topics(topics)
        finally:
            await admin.close()
        for topic, code, *message in response.topic_errors:
            if code not in (0, TopicAlreadyExistsError.errno):
                raise for_code(code)(f"cannot create {topic}: {message}")
        self._created |= missing


@lru_cache(maxsize=4096)
def _hash(key: str) -> int:
    """Hash a key as Kafka's own clients do, so that every producer picks the same partition."""
    return int(murmur2(key.encode()) & 0x7FFFFFFF)


def _append(batch: Any, record: BusRecord) -> bool:
    """Add a record to a batch, or return False if it is full.

    An empty one takes a record of any size.
    """
    headers = [(name, text.encode()) for name, text in record.headers.items()]
    key = record.key.encode()
    return batch.append(timestamp=None, key=key, value=record.value, headers=headers) is not None


def _connection(settings: KafkaSettings) -> dict[str, Any]:
    context = None
    if "SSL" in settings.security_protocol:
        try:
            context = ssl.create_default_context(cafile=settings.ca_file)
            if settings.certificate_file:
                context.load_cert_chain(settings.certificate_file, settings.key_file)
        except ssl.SSLError as error:
            raise SetupError(f"Cannot read Kafka's certificates as PEM: {error}") from None
    return {
        "bootstrap_servers": settings.bootstrap_servers,
        "security_protocol": settings.security_protocol,
        "ssl_context": context,
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.username,
        "sasl_plain_password": settings.password and settings.password.get_secret_value(),
    }


class _Reader:
    """One consumer's loop. Only the offsets of finished batches are committed."""

    def __init__(self, consumer: AIOKafkaConsumer, address: str, *, commits: bool) -> None:
        self._consumer = consumer
        self._address = address
        self._commits = commits
        self._fetched: dict[TopicPartition, int] = {}
        self._finished: dict[TopicPartition, int] = {}

    @property
    def lag(self) -> int:
        ours = self._fetched.keys() & self._consumer.assignment()
        ends = ((self._consumer.highwater(part) or 0, self._fetched[part]) for part in ours)
        return sum(max(0, end - fetched) for end, fetched in ends)

    async def run(self, handle: RecordHandler, grace: float) -> NoReturn:
        committed_at = time.monotonic()
        while True:
            raise_if_cancelled()
            if fetched := await self._consumer.getmany(timeout_ms=1000, max_records=MAX_BATCH):
                await run_with_grace(self._handle_batch(fetched, handle), grace)
            else:
                self._fetched.clear()
            if time.monotonic() - committed_at >= COMMIT_SECONDS:
                await _best_effort(self.commit())
                committed_at = time.monotonic()

    async def commit(self) -> None:
        ours = self._finished.keys() & self._consumer.assignment()
        if ours and self._commits:
            await self._consumer.commit({part: self._finished[part] for part in ours})
        self._finished.clear()

    async def _handle_batch(
        self, fetched: dict[TopicPartition, Any], handle: RecordHandler
    ) -> None:
        ends = {part: items[-1].offset + 1 for part, items in fetched.items()}
        self._fetched |= ends
        await handle([_record(self._address, item) for items in fetched.values() for item in items])
        self._finished |= ends


async def _best_effort(call: Any) -> None:
    """Await a commit or a stop, and ignore its failure.

    That only means that records are delivered again.
    """
    with suppress(KafkaError, OSError):
        async with asyncio.timeout(STOP_SECONDS):
            await call


def _record(address: str, item: Any) -> BusRecord:
    headers = {name: (text or b"").decode(errors="replace") for name, text in item.headers}
    return BusRecord(
        address, (item.key or b"").decode(errors="replace"), item.value or b"", headers
    )
