"""The rows, on both databases: who gets which, and what a dead or late replica can do."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts import payloads
from deskhand.contracts.conversation import Feedback
from deskhand.contracts.documents import Expectation
from deskhand.features.deliveries.log import DeliveryFilter, DeliveryLog
from deskhand.features.deliveries.outbox import (
    DeliveryResult,
    DeliveryState,
    Outbox,
    PendingDelivery,
)
from deskhand.features.helpdesks.links import HelpdeskLinks
from deskhand.infra.settings import Settings, SetupError, load_settings
from deskhand.infra.settings.retry_policy import RetryPolicy
from deskhand_effects.delivery_worker import SendOutcome, schedule
from deskhand_orchestrator.change import Change
from deskhand_orchestrator.projections.outbound_events import OutboundEvents, events_in
from tests.builders import NOON
from tests.effects.webhooks.receiver import SECRET
from tests.orchestrator.life import Life

ENDPOINT = {"url": "http://127.0.0.1", "secret": SECRET}
SETTINGS = Settings(
    webhooks={"endpoints": {"crm": ENDPOINT}}, helpdesks={"zammad": {**ENDPOINT, "token": "t"}}
)
LONG, NONE = timedelta(hours=1), timedelta(0)


class Recorded(Life):
    def apply(self, event):
        before, published = self.ticket, super().apply(event)
        self.changes = [
            *getattr(self, "changes", ()),
            Change(before, event, self.ticket, published),
        ]
        return published

    @property
    def events(self):
        kinds = (kind for change in self.changes for kind, _ in events_in(change))
        return " ".join(kind.removeprefix("ticket.") for kind in kinds)


async def write(database, *lives):
    async with database.transaction() as connection:
        changes = [change for life in lives for change in life.changes]
        await OutboundEvents(database, SETTINGS).write(connection, changes)


def test_each_thing_that_happens_is_one_event_however_often_it_is_heard():
    life = Recorded().run()
    life.apply(life.first)
    life.apply(life.from_a_person(payloads.CustomerRated(feedback=Feedback(helpful=True))))
    life.write("Where is my parcel now? I have followed the link.")
    life.run().answer("review", payloads.ReviewQueued())
    life.apply(life.from_a_person(payloads.PersonTookOver(by="An agent")))
    assert life.events == "created replied rated customer_wrote handed_off taken_over closed"


def test_a_trial_has_no_events():
    before, event, after, published = Recorded().changes[0]
    trial = replace(after, expect=Expectation(intent="delivery"))
    assert not list(events_in(Change(before, event, trial, published)))


async def test_with_nothing_configured_the_database_is_not_touched():
    await OutboundEvents(None, Settings()).write(None, Recorded().run().changes)


async def test_replicas_share_the_work_in_order_and_take_over_from_the_dead(database):
    link = await HelpdeskLinks(database, "zammad").add("7", after=None)
    await write(database, Recorded(id=link.ticket_id).run(), *(Recorded().run() for _ in range(9)))
    log, outbox = DeliveryLog(database), Outbox(database, "webhook:crm")
    wanted = DeliveryFilter(destination="zammad", state="pending")
    [for_helpdesk] = await log.page(wanted, before=None, limit=99)
    assert (for_helpdesk.ticket_id, for_helpdesk.type) == (link.ticket_id, "ticket.replied")

    [lost] = await outbox.claim(1, NONE)
    claims = await asyncio.gather(*(outbox.claim(4, LONG) for _ in range(4)))
    first = [delivery for claim in claims for delivery in claim] + await outbox.claim(99, LONG)
    assert len(first) == len({delivery.ticket_id for delivery in first}) == 10
    assert all("ticket.created" in delivery.body for delivery in first)

    await outbox.finish([DeliveryResult(lost, DeliveryState.SENT, None, None)])
    assert not await outbox.about_to_post(lost, after="1")
    assert await outbox.claim(99, LONG) == []

    later = DeliveryResult(first[0], DeliveryState.PENDING, None, datetime.now(UTC) + LONG)
    await outbox.finish(
        [later, *(DeliveryResult(p, DeliveryState.SENT, None, None) for p in first[1:])]
    )
    second = await outbox.claim(99, LONG)
    assert {delivery.ticket_id for delivery in second} == {
        delivery.ticket_id for delivery in first[1:]
    }

    await log.prune(before=datetime.now(UTC) - LONG)
    assert len(await log.page(DeliveryFilter(), before=None, limit=99)) == 21
    await log.prune(before=datetime.now(UTC))
    assert await log.page(DeliveryFilter(), before=None, limit=99) == []


@given(st.integers(1, 10_000), st.floats(0, 48), st.floats(0, allow_infinity=True))
def test_pauses_grow_to_an_hour_and_end_after_a_day(attempts, hours, wanted):
    now = NOON + timedelta(hours=hours)
    delivery = PendingDelivery("1", "2", "", attempts, NOON, None, None, False)
    result = schedule(
        delivery, SendOutcome(DeliveryState.PENDING, None, wanted), RetryPolicy(), now
    )
    if now >= NOON + timedelta(days=1):
        assert (result.state, result.due_at) == ("failed", None)
    else:
        least = min(max(0.79 * 2 ** min(attempts - 1, 11), wanted - 0.01), 3_600)
        assert least <= (result.due_at - now).total_seconds() <= 3_600


def test_a_weak_secret_is_refused_with_a_way_to_make_one():
    with pytest.raises(SetupError, match=r"crm\.secret.*openssl rand"):
        load_settings(webhooks={"endpoints": {"crm": {**ENDPOINT, "secret": "hunter2"}}})
