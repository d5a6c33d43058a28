"""The queue and its claims, on both databases."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, insert, select, update

from deskhand.contracts.facts import Handoff
from deskhand.contracts.payloads import ReviewTicket
from deskhand.contracts.ticket import TicketState
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand.infra.store.tables.review import review_terms
from deskhand_review.queue import listing as listing_module
from deskhand_review.queue.claims import ReviewClaims
from deskhand_review.queue.filters import QueueFilter, QueuePosition
from deskhand_review.queue.listing import QueueListing
from deskhand_review.queue.storage import ReviewQueue
from tests.builders import TRACEPARENT, envelope, wrote

TEXTS = ("My printers are offline", "打印机连不上", "Refund the printer", "Where is my parcel?")
SIZE = 24
START = datetime.now(UTC)


def key(number):
    return f"f{number:031x}"


def request(number, round=1, reason=None):
    """Pairs began to wait at the same moment, a minute after the pair before."""
    since = START - timedelta(minutes=SIZE - number // 2)
    handoff = Handoff(reason=reason or ("audit", "no_evidence", "audit")[number % 3], detail="So.")
    task = ReviewTicket(
        round=round, summary="…", intent=f"i{number % 2}", handoff=handoff, waiting_since=since
    )
    return key(number), task


def row(number):
    payload = wrote(TEXTS[number % 4], customer_id=f"c{number}")
    message = envelope(payload, conversation_id=key(number))
    ticket = TicketState.initial(message, payload, TRACEPARENT)
    ticket.add_customer_message(message, payload)
    fixed = {"version": 1, "status": "processing", "stage": "needs_human"}
    state = {"updated_at": ticket.updated_at, "state": ticket.to_json()}
    return {"id": ticket.id, "intent": f"i{number % 2}", **fixed, **state}


@pytest.fixture
async def listing(database, monkeypatch):
    """With a window so small that every search takes several looks."""
    monkeypatch.setattr(listing_module, "WINDOW", 5)
    async with database.transaction() as connection:
        await connection.execute(insert(tickets), [row(number) for number in range(SIZE)])
    await ReviewQueue(database).add([request(number) for number in reversed(range(SIZE))])
    return QueueListing(database, ReviewClaims(database, seconds=600), overdue_minutes=1)


async def found(listing, **wanted):
    """Page by page, with the place written out as it is in an address."""
    numbers, after = [], None
    while True:
        look = await listing.page(QueueFilter(**wanted), "ada", after)
        numbers += [int(entry.ticket_id[1:], 16) for entry in await listing.entries(look.found[:3])]
        if not look.following(3):
            return numbers
        after = QueuePosition.parse(str(look.following(3)))


async def test_filters_find_all_that_match_and_only_those_the_oldest_first(listing, database):
    assert await found(listing) == await found(listing, view="overdue") == list(range(SIZE))
    assert await found(listing, q="PRINTER") == list(range(0, SIZE, 2))
    assert await found(listing, q="打印机") == list(range(1, SIZE, 4))
    assert await found(listing, q="the offline printer", reason="no_evidence") == [4, 16]
    assert await found(listing, reason="no_evidence", intent="i1") == [1, 7, 13, 19]
    assert await found(listing, q="c17") == await found(listing, q=key(17)) == [17]
    assert await found(listing, q="parcel printer") == await found(listing, q="%") == []
    assert await listing.intents() == ["i0", "i1"]
    patient = QueueListing(database, ReviewClaims(database, seconds=1), overdue_minutes=600)
    assert await found(patient, view="overdue") == []


async def test_late_and_repeated_messages_leave_no_stale_entry(listing, database):
    queue = ReviewQueue(database)
    await queue.add([request(0, 3, "over_budget"), request(0, 2), request(SIZE)])
    await queue.add([request(0, 2)])
    await queue.remove([(key(number), 2) for number in range(SIZE - 1)])
    async with database.transaction() as connection:
        await connection.execute(
            update(tickets).where(tickets.c.id == key(SIZE - 1)).values(stage="completed")
        )
    assert await found(listing) == await found(listing, reason="over_budget") == [0]
    assert await found(listing, reason="audit") == []
    await queue.remove([(key(0), 3), (key(SIZE - 1), 1)])
    async with database.read() as connection:
        assert await connection.scalar(select(func.count()).select_from(review_terms)) == 0


async def test_reviewers_who_ask_at_once_each_get_another_ticket(listing, database):
    names = ["ada", *"bcdefg"]
    given = await asyncio.gather(*(listing.claim_next(QueueFilter(), name, None) for name in names))
    assert sorted(given) == [key(number) for number in range(len(names))]
    assert [key(number) for number in await found(listing, view="mine")] == given[:1]
    assert await found(listing, view="unclaimed") == list(range(len(names), SIZE))

    claims, lapsing = ReviewClaims(database, seconds=600), ReviewClaims(database, seconds=-1)
    await claims.release(given[0], "b")
    assert await claims.take(given[0], "b") == "ada"
    assert await lapsing.take(given[0], "ada") == "ada"
    assert await claims.take(given[0], "b") == "b"
