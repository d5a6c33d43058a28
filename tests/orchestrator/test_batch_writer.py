import json

import pytest
from sqlalchemy import func, select

from deskhand.contracts.payloads import ReviewEnded
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.infra.bus import Bus, BusUnavailable, TracedEnvelope
from deskhand.infra.bus.memory import MemoryTransport
from deskhand.infra.store.tables.orchestrator import outbox
from deskhand.infra.store.tickets import VersionedTicket, load_tickets, load_trails
from deskhand_orchestrator import batch_writer
from deskhand_orchestrator.batch_writer import BatchWriter, VersionConflict
from tests.builders import TRACEPARENT, envelope
from tests.harness import background, eventually
from tests.orchestrator.life import Life


class Down(MemoryTransport):
    durable = True

    async def publish(self, records):
        raise BusUnavailable


async def commit(database, transport, life, version=0):
    published = [TracedEnvelope(message, TRACEPARENT) for message in life.published]
    await BatchWriter(database, Bus(transport), VerdictStore(database, 0.05)).commit(
        [VersionedTicket(life.ticket, version)], [life.first], published
    )


async def test_a_writer_that_was_overtaken_commits_nothing(database):
    life = Life()
    await commit(database, MemoryTransport(), life)
    first = life.ticket
    with pytest.raises(VersionConflict):
        await commit(database, MemoryTransport(), life.run())
    assert await load_tickets(database, [first.id]) == {first.id: VersionedTicket(first, 1)}
    assert len(await load_trails(database, [first.id])) == 2


async def test_what_was_committed_but_not_published_is_sent_by_the_next_process(
    database, monkeypatch
):
    monkeypatch.setattr(batch_writer, "RESEND_AFTER", batch_writer.timedelta())
    life, bus, received = Life(), Bus(MemoryTransport()), []
    with pytest.raises(BusUnavailable):
        await commit(database, Down(), life)
    await BatchWriter(database, bus, VerdictStore(database, 0.05)).relay()

    async def receive(batch):
        received.extend(batch)

    async with background(bus.receive("intent", receive)), database.read() as connection:
        assert await eventually(lambda: received) == [
            TracedEnvelope(life.published[0], TRACEPARENT)
        ]
        assert await connection.scalar(select(func.count()).select_from(outbox)) == 0


async def test_a_ticket_that_was_erased_does_not_come_back(database):
    with pytest.raises(VersionConflict):
        await commit(database, MemoryTransport(), life := Life(), version=1)
    assert await load_trails(database, [life.ticket.id]) == []


async def test_in_one_process_only_what_no_deadline_brings_back_needs_the_outbox(database):
    life = Life().run()
    ended = envelope(
        ReviewEnded(round=1),
        sender="orchestrator",
        to="review",
        conversation_id=life.ticket.id,
    )
    life.published.append(ended)
    await commit(database, MemoryTransport(), life)
    async with database.read() as connection:
        entries = json.loads(await connection.scalar(select(outbox.c.entries)))
    assert entries == [[life.ticket.id, ended.msg_id, TRACEPARENT]]
