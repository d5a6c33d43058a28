"""Reads and writes Kafka directly. Each call has its own connection, since the broker restarts."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient

PREFIX = "deskhand."
DEAD_LETTERS = f"{PREFIX}dead-letters"


class Record(NamedTuple):
    topic: str
    partition: int
    key: bytes | None
    value: bytes
    headers: Sequence[tuple[str, bytes]]


class Broker:
    def __init__(self, servers: str) -> None:
        self._servers = servers

    async def ends(self) -> dict[TopicPartition, int]:
        """Return the next offset in each partition of each of Deskhand's topics."""
        async with self._admin() as admin:
            names = sorted(name for name in await admin.list_topics() if name.startswith(PREFIX))
            partitions = sorted(
                TopicPartition(topic["topic"], partition["partition"])
                for topic in await admin.describe_topics(names)
                for partition in topic["partitions"]
            )
        async with AIOKafkaConsumer(bootstrap_servers=self._servers) as consumer:
            ends = await consumer.end_offsets(partitions)
        return {partition: ends[partition] for partition in partitions}

    async def committed(self) -> dict[TopicPartition, int]:
        """Return the consumer groups' offsets. A broadcast has no group, and so is not here."""
        async with self._admin() as admin:
            return {
                partition: position.offset
                for group, *_ in await admin.list_consumer_groups()
                for partition, position in (await admin.list_consumer_group_offsets(group)).items()
            }

    async def members(self, service: str) -> set[str]:
        """Return the ids of the consumers in a service's group."""
        async with self._admin() as admin:
            [response] = await admin.describe_consumer_groups([PREFIX + service])
        [group] = response.to_object()["groups"]
        return {member["member_id"] for member in group["members"]}

    async def read(self, spans: Iterable[tuple[TopicPartition, range]]) -> list[Record]:
        """Return the records at these offsets, which must exist."""
        # aiokafka raises CancelledError from a consumer that is stopped without having been used.
        if not (spans := [(partition, offsets) for partition, offsets in spans if offsets]):
            return []
        records = []
        async with AIOKafkaConsumer(bootstrap_servers=self._servers, fetch_max_wait_ms=10) as kafka:
            for partition, offsets in spans:
                kafka.assign([partition])
                kafka.seek(partition, offsets.start)
                for _ in offsets:
                    item = await kafka.getone()
                    records.append(
                        Record(item.topic, item.partition, item.key, item.value, item.headers)
                    )
        return records

    async def write(self, records: Iterable[Record]) -> None:
        """Publish the records, each partition's in the order given, and wait for the broker."""
        async with AIOKafkaProducer(bootstrap_servers=self._servers, acks="all") as producer:
            receipts = [
                await producer.send(topic, value, key, partition, headers=list(headers))
                for topic, partition, key, value, headers in records
            ]
            for receipt in receipts:
                await receipt

    @asynccontextmanager
    async def _admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(bootstrap_servers=self._servers)
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()
