"""A look at the queue costs the same however long it is, by the database's own count of work."""

from datetime import timedelta
from itertools import count

import pytest
from sqlalchemy import event, insert, text

from deskhand.infra.store.tables.orchestrator import tickets
from deskhand.infra.store.tables.review import review_queue, review_terms
from deskhand_review.queue import listing as listing_module
from deskhand_review.queue.claims import ReviewClaims
from deskhand_review.queue.filters import QueueFilter, QueuePosition
from deskhand_review.queue.listing import QueueListing
from deskhand_review.queue.search_terms import terms_of
from tests.builders import NOON

pytestmark = pytest.mark.slow

FILTERS = [
    {},
    {"view": "mine"},
    {"view": "overdue", "q": "even"},
    {"q": "absent"},
    {"q": "even odd"},
    {"q": "odd", "reason": "audit", "intent": "i1"},
]


def place(number):
    return QueuePosition(NOON - timedelta(days=400) + timedelta(seconds=number), f"f{number:031x}")


async def fill(database, numbers):
    rows = {tickets: [], review_queue: [], review_terms: []}
    for number in numbers:
        (since, key), intent = place(number), f"i{number % 3}"
        entry = {"ticket_id": key, "waiting_since": since}
        fixed = {"version": 1, "status": "processing", "stage": "needs_human", "state": ""}
        rows[tickets].append({"id": key, "intent": intent, "updated_at": since, **fixed})
        rows[review_queue].append({"round": 1, "summary": "", "reason": "audit", **entry})
        terms = terms_of(("even", "odd")[number % 2], "audit", intent, most=1)
        rows[review_terms] += [{"term": term, **entry} for term in terms]
    async with database.transaction() as connection:
        for table, values in rows.items():
            await connection.execute(insert(table), values)


async def work(database, statement, parameters):
    """Rows handled on Postgres, and steps of the virtual machine on SQLite."""
    async with database.read() as connection:
        if database.is_postgres:
            explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}"
            plan = (await connection.exec_driver_sql(explain, parameters)).scalar()
            return rows_handled(plan[0]["Plan"])
        steps, driver = count(), (await connection.get_raw_connection()).driver_connection
        await driver.set_progress_handler(lambda: next(steps) < 0, 10)
        await connection.exec_driver_sql(statement, parameters)
        await driver.set_progress_handler(None, 0)
        return next(steps)


def rows_handled(node):
    own = (max(node["Actual Rows"], 1) + node.get("Rows Removed by Filter", 0)) * node[
        "Actual Loops"
    ]
    return own + sum(map(rows_handled, node.get("Plans", ())))


async def work_of_pages(database, middle):
    """For each filter: the first page, and one from the middle."""
    listing, totals = (
        QueueListing(database, ReviewClaims(database, seconds=60), overdue_minutes=1),
        [],
    )
    await listing.claim_next(QueueFilter(), "ada", None)
    engine, asked = database._engine.sync_engine, []

    def note(_connection, _cursor, statement, parameters, *_):
        asked.append((statement, parameters))

    for wanted in FILTERS:
        event.listen(engine, "before_cursor_execute", note)
        for after in (None, place(middle)):
            look = await listing.page(QueueFilter(**wanted), "ada", after)
            await listing.entries(look.found[:2])
        await listing.intents()
        event.remove(engine, "before_cursor_execute", note)
        totals.append(sum([await work(database, *query) for query in asked]))
        asked.clear()
    return totals


async def test_a_page_takes_no_more_work_from_a_queue_that_is_many_times_as_long(
    database, monkeypatch
):
    monkeypatch.setattr(listing_module, "WINDOW", 10)
    totals = []
    for numbers in (range(200), range(200, 4_000)):
        await fill(database, numbers)
        async with database.transaction() as connection:
            await connection.execute(text("ANALYZE"))
        totals.append(await work_of_pages(database, numbers.stop // 2))
    for wanted, short, long in zip(FILTERS, *totals, strict=True):
        assert 0 < long <= 1.5 * short, wanted
