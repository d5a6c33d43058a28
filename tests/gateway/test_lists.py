"""Finding tickets: the right ones, with work that does not grow with their number."""

import itertools
import json
import random
from datetime import UTC, datetime

import pytest
from sqlalchemy import event, insert, text

from deskhand.infra.store import Database
from deskhand.infra.store import tickets as stored
from deskhand.infra.store.migrations import migrate
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand.infra.store.tickets import TicketFilter, find_tickets

pytestmark = pytest.mark.slow

SIZE, REACH, LIMIT = 6_000, 40, 11
VALUES = {
    "status": "closed",
    "stage": "needs_human",
    "intent": "refund",
    "handoff_reason": "audit",
    "customer_id": "c7",
}
FILTERS = [
    dict(chosen) for size in range(6) for chosen in itertools.combinations(VALUES.items(), size)
]


def history(size):
    """The worst case: `closed` is common but only long ago, and never in `needs_human`."""
    draw, now = random.Random(1), datetime.now(UTC)
    for number in range(size):
        old = number < size * 0.7
        yield {
            "id": f"{'00' if number % 50 == 0 else '06'}{number:030x}",
            "status": "closed" if old else "processing",
            "stage": "completed" if old else "needs_human",
            "intent": draw.choice(["refund", "delivery", None]),
            "handoff_reason": draw.choice(["audit", "no_evidence", None]),
            "customer_id": f"c{draw.randrange(100)}",
            "version": 1,
            "updated_at": now,
            "state": "{}",
        }


@pytest.fixture(scope="module")
async def filled(new_deployment):
    database = Database.from_settings((await new_deployment()).settings())
    await migrate(database)
    rows = list(history(SIZE))
    async with database.transaction() as connection:
        await connection.execute(insert(tickets), rows)
        if database.is_postgres:  # which does this by itself, sooner or later
            await connection.execute(text("ANALYZE tickets"))
    yield database, rows
    await database.close()


async def rows_visited(database, wanted):
    """As Postgres reports them. SQLite counts its own steps, of which a row takes up to 25."""
    statements = []

    def note(connection, cursor, statement, parameters, context, many):
        statements.append((statement, parameters))

    engine = database._engine.sync_engine
    event.listen(engine, "before_cursor_execute", note)
    await find_tickets(database, TicketFilter(**wanted), before=None, limit=LIMIT)
    event.remove(engine, "before_cursor_execute", note)
    assert statements
    visits = []
    async with database.read() as connection:
        if database.is_postgres:
            for statement, parameters in statements:
                explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}"
                plan = (await connection.exec_driver_sql(explain, parameters)).scalar_one()
                visits += scanned((json.loads(plan) if isinstance(plan, str) else plan)[0]["Plan"])
            return sum(visits)
        driver = (await connection.get_raw_connection()).driver_connection
        await driver.set_progress_handler(lambda: visits.append(1), 25)
        for statement, parameters in statements:
            await connection.exec_driver_sql(statement, parameters)
        await driver.set_progress_handler(None, 0)
    return sum(visits)


def scanned(node):
    own = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
    below = [count for child in node.get("Plans", ()) for count in scanned(child)]
    return [own, *below] if "Scan" in node["Node Type"] else below


async def test_no_combination_of_filters_reads_more_than_its_reach(filled, monkeypatch):
    monkeypatch.setattr(stored, "REACH", REACH)
    for wanted in FILTERS:
        assert await rows_visited(filled[0], wanted) <= (len(wanted) + 2) * REACH, wanted


async def test_paging_finds_every_match_once_whatever_the_filters(filled):
    database, rows = filled
    for wanted in FILTERS:
        matching = {r["id"] for r in rows if wanted.items() <= r.items() and r["id"] > "01"}
        seen, before = [], None
        while True:
            ids = await find_tickets(database, TicketFilter(**wanted), before=before, limit=201)
            seen += ids[:200]
            if len(ids) <= 200:
                break
            before = seen[-1]
        assert [key for key in seen if key in matching] == sorted(matching, reverse=True), wanted
        assert len(wanted) > 1 or set(seen) == matching
