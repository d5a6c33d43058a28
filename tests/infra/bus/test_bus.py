"""One contract, for the in-process queues and for Kafka."""

import asyncio
from contextlib import suppress

import pytest
from aiokafka import AIOKafkaConsumer

from deskhand.contracts.envelope import BROADCAST, INTAKE
from deskhand.infra.bus import DEAD_LETTERS, BusRecord, TracedEnvelope
from deskhand.infra.bus.transport import MAX_BATCH
from deskhand.infra.store import StoreUnavailable
from deskhand.shell import Runtime, repeat
from tests.builders import TRACEPARENT, envelope, wrote
from tests.harness import PATIENCE, background, eventually


@pytest.fixture
async def bus(deployment):
    runtime = Runtime(deployment.settings())
    yield runtime.bus
    await runtime.close()


class Inbox(list):
    async def __call__(self, batch):
        self.extend(batch)


def records(count, address="box"):
    return [BusRecord(address, f"key{n % 3}", b"%d" % n, {"n": str(n)}) for n in range(count)]


def deliveries(*bodies):
    return [
        TracedEnvelope(envelope(wrote(body), conversation_id="c" * 32), TRACEPARENT)
        for body in bodies
    ]


async def test_records_wait_for_a_consumer_and_keep_their_order_by_key(bus):
    sent, inbox = records(600), Inbox()
    await bus.transport.publish(sent)
    async with background(bus.transport.consume("box", inbox)):
        await eventually(lambda: len(inbox) >= 600)
    assert sorted(inbox, key=lambda r: r.key) == sorted(sent, key=lambda r: r.key)


async def test_a_batch_that_was_not_finished_comes_again_and_a_finished_one_does_not(bus):
    async def crash(batch):
        raise RuntimeError

    await bus.transport.publish(records(1))
    with pytest.raises(RuntimeError):
        await bus.transport.consume("box", crash)
    for expected in (b"0", b"later"):
        async with background(bus.transport.consume("box", inbox := Inbox())):
            await eventually(lambda: inbox)
        assert [record.value for record in inbox] == [expected]
        await bus.transport.publish([BusRecord("box", "key0", b"later", {})])


async def test_every_listener_hears_a_broadcast(bus):
    one, other = Inbox(), Inbox()

    async def both_heard():
        await bus.transport.publish(records(1, BROADCAST))
        return one and other

    async with (
        background(bus.transport.consume(BROADCAST, one)),
        background(bus.transport.consume(BROADCAST, other)),
    ):
        await eventually(both_heard)
    assert one[0] == other[0] == records(1, BROADCAST)[0]


async def test_the_largest_ticket_fits(bus):
    sent = deliveries("\x01" * 300_000)
    await bus.send(sent)
    async with background(bus.receive(INTAKE, inbox := Inbox())):
        assert await eventually(lambda: inbox) == sent


async def test_bad_messages_become_dead_letters_and_the_rest_of_their_batch_goes_on(bus):
    inbox, dead = Inbox(), Inbox()

    async def handle(batch):
        if any(delivery.envelope.payload.body == "poison" for delivery in batch):
            raise KeyError
        await inbox(batch)

    await bus.transport.publish([BusRecord(INTAKE, "c" * 32, b'{"hops": -1}', {})])
    await bus.send(deliveries("first", "poison", "last"))
    async with (
        background(bus.receive(INTAKE, handle)),
        background(bus.transport.consume(DEAD_LETTERS, dead)),
    ):
        await eventually(lambda: len(inbox) == 2 and len(dead) == 2)
    assert [delivery.envelope.payload.body for delivery in inbox] == ["first", "last"]
    assert "hops: Input should be greater than or equal to 0" in dead[0].headers["error"]
    assert b"poison" in dead[1].value


async def test_a_batch_waits_out_an_outage_of_the_database(bus):
    outcomes, handled = [StoreUnavailable()], asyncio.Event()

    async def handle(batch):
        if outcomes:
            raise outcomes.pop()
        handled.set()

    await bus.send(deliveries("hello"))
    async with background(bus.receive(INTAKE, handle)):
        assert await eventually(handled.is_set)


async def test_stopping_finishes_the_batch_in_hand_and_leaves_the_rest_counted(bus):
    in_hand, done, release, count = Inbox(), Inbox(), asyncio.Event(), MAX_BATCH + 44

    async def handle(batch):
        await in_hand(batch)
        await release.wait()
        await done(batch)

    await bus.transport.publish([BusRecord("box", "key", b"%d" % n, {}) for n in range(count)])
    async with background(bus.transport.consume("box", handle, grace=PATIENCE)) as consumer:
        await eventually(lambda: in_hand)
        lag = bus.transport.lag("box")
        consumer.cancel()
        release.set()
        await eventually(consumer.done)
    assert done == in_hand
    assert lag == count - len(done) > 0
    async with background(bus.transport.consume("box", done)):
        await eventually(lambda: len(done) >= count)
    assert [int(record.value) for record in done] == list(range(count))


async def test_a_consumer_stops_even_if_a_library_swallows_its_cancellation(bus, monkeypatch):
    async def swallow(*_, **__):
        waiting.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()

    waiting = asyncio.Event()
    monkeypatch.setattr(AIOKafkaConsumer, "getmany", swallow)
    loop = (
        bus.transport.consume("box", Inbox()) if bus.transport.durable else repeat(swallow, every=0)
    )
    task = asyncio.create_task(loop)
    await eventually(waiting.is_set)
    task.cancel()
    assert await eventually(task.done)
