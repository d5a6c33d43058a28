from datetime import UTC, datetime, timedelta

import pytest

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.ids import lesson_id, trial_id
from deskhand.features.data_care.retention import expire_batch
from deskhand.features.shop.action_journal import ActionJournal, JournalEntry
from deskhand.infra.settings import Settings
from deskhand.infra.store.documents import Collection
from tests import builders
from tests.features.data_care.searching import contents, tables_with
from tests.features.data_care.stored import store_intake, store_ticket
from tests.harness import Deployment, eventually

MONTH = Settings(retention={"days": 30})


def ago(days):
    return datetime.now(UTC) - timedelta(days)


async def store_with_lesson(database, body, **state):
    ticket = await store_ticket(database, body, **state)
    await Collection(database, PastTicket).put([PastTicket(id=lesson_id(ticket.id, 1), body=body)])
    return ticket


async def test_only_old_tickets_that_are_done_with_expire_a_batch_at_a_time(database, monkeypatch):
    monkeypatch.setattr("deskhand.features.data_care.retention.BATCH", 2)
    for status in ("resolved", "closed", "closed"):
        old = await store_with_lesson(database, "Zorblat", at=ago(31), status=status)
    action = builders.refund(builders.order(customer_id="zorblat"))
    times = {"tried_at": ago(31), "updated_at": ago(31), "idempotency_key": "k", "version": 1}
    await ActionJournal(database).write(
        JournalEntry(id=action.key, action=action, state="done", ticket_id=old.id, **times)
    )
    kept = [
        await store_with_lesson(database, "Recent", at=ago(29)),
        await store_ticket(database, at=ago(99), status="open", stage="received"),
        await store_ticket(database, at=ago(99), status="processing", stage="needs_human"),
        await store_ticket(database, at=ago(99), status="processing", stage="waiting_customer"),
        await store_ticket(database, at=ago(99), first={"conversation_id": trial_id(1)}),
        written_to := await store_ticket(database, at=ago(99)),
    ]
    await store_intake(database, builders.envelope(builders.wrote(), conversation_id=written_to.id))

    assert await expire_batch(database, Settings()) == 0
    assert [await expire_batch(database, MONTH) for _ in range(3)] == [2, 1, 0]
    assert {row.id for row in (await contents(database))["tickets"]} == {t.id for t in kept}
    assert await tables_with(database, "zorblat") == set()
    assert await tables_with(database, "recent") == {"tickets", "trail", "documents"}
    assert (await ActionJournal(database).find([action.key]))[action.key].state == "done"


async def test_no_ticket_expires_before_its_messages_have_left_kafka(sqlite):
    await store_ticket(sqlite, at=ago(31))
    patient = Settings(retention={"days": 30}, kafka={"retention_hours": 32 * 24})
    assert await expire_batch(sqlite, patient) == 0


@pytest.mark.slow
async def test_the_gateway_applies_the_period_and_may_keep_the_lessons(sqlite, tmp_path):
    await store_with_lesson(sqlite, "Zorblat", at=ago(31))

    async def only_the_lesson_is_left():
        return await tables_with(sqlite, "zorblat") == {"documents"}

    retention = {"days": 30, "keep_lessons": True}
    async with Deployment({"data_dir": tmp_path}).running("gateway", retention=retention):
        await eventually(only_the_lesson_is_left)
