"""Kafka, Postgres and Jaeger, configured by the Compose file, do their jobs."""

import asyncio
from uuid import uuid4

import asyncpg
import httpx
import psutil
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from opentelemetry.exporter.zipkin.json import ZipkinExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from deploy.native import Stack, compose


@pytest.fixture(scope="module")
def tracing(native):
    with Stack() as stack:
        stack.start("jaeger")
        yield stack


async def send_to_new_topic(stack, value):
    topic = f"test-{uuid4()}"
    admin = AIOKafkaAdminClient(bootstrap_servers=stack.kafka_servers)
    await admin.start()
    await admin.create_topics([NewTopic(topic, num_partitions=1, replication_factor=1)])
    await admin.close()
    async with AIOKafkaProducer(
        bootstrap_servers=stack.kafka_servers, enable_idempotence=True
    ) as producer:
        await producer.send_and_wait(topic, value)
    return topic


async def receive(stack, topic):
    async with AIOKafkaConsumer(
        topic, bootstrap_servers=stack.kafka_servers, group_id=topic, auto_offset_reset="earliest"
    ) as consumer:
        return (await asyncio.wait_for(consumer.getone(), 60)).value


async def query(stack, statement):
    connection = await asyncpg.connect(stack.database_url)
    try:
        return await connection.fetchval(statement)
    finally:
        await connection.close()


def listening_hosts(pid):
    return {each.laddr.ip for each in psutil.Process(pid).net_connections() if not each.raddr}


async def test_kafka_delivers_a_message_to_a_consumer_group(infrastructure):
    topic = await send_to_new_topic(infrastructure, b"hello")

    assert await receive(infrastructure, topic) == b"hello"


async def test_postgres_is_durable_and_of_the_images_version(infrastructure):
    version = await query(infrastructure, "SHOW server_version")

    assert version.startswith(compose.read()["postgres"].version)
    assert await query(infrastructure, "SHOW fsync") == "on"


async def test_postgres_refuses_a_wrong_password(infrastructure):
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(infrastructure.database_url, password="wrong")


async def test_jaeger_shows_a_span_sent_as_the_services_send_theirs(tracing):
    provider = TracerProvider()
    endpoint = tracing.environment("gateway")["OTEL_EXPORTER_ZIPKIN_ENDPOINT"]
    provider.add_span_processor(SimpleSpanProcessor(ZipkinExporter(endpoint=endpoint)))
    with provider.get_tracer(__name__).start_as_current_span("greet") as span:
        path = f"/api/traces/{span.get_span_context().trace_id:032x}"

    async with asyncio.timeout(30), httpx.AsyncClient(base_url=tracing.url("jaeger")) as jaeger:
        while (response := await jaeger.get(path)).status_code == 404:
            continue

    assert response.json()["data"][0]["spans"][0]["operationName"] == "greet"


def test_everything_listens_on_loopback_only(infrastructure, tracing):
    for pid in infrastructure.pid("kafka"), infrastructure.pid("postgres"), tracing.pid("jaeger"):
        assert {host.removeprefix("::ffff:") for host in listening_hosts(pid)} == {"127.0.0.1"}


async def test_data_survives_a_kill_and_a_new_stack_in_the_same_folder(native):
    with Stack() as first:
        first.start("kafka", "postgres")
        topic = await send_to_new_topic(first, b"kept")
        await query(first, "CREATE TABLE notes AS SELECT 'kept' AS text")
        first.kill()

        with Stack(folder=first.folder) as second:
            second.start("kafka", "postgres")

            assert await receive(second, topic) == b"kept"
            assert await query(second, "SELECT text FROM notes") == "kept"
