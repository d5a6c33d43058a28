"""What the operators' pages read and write, on both databases."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import insert

from deskhand.contracts.documents import Article
from deskhand.features.accounts import AuditLog
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.features.dashboard import totals
from deskhand.features.dashboard.totals import Interval, Totals
from deskhand.infra.store import Database
from deskhand.infra.store.articles import Articles, EditedMeanwhile, version
from deskhand.infra.store.migrations import migrate
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand_review.queue.ticket_stats import seen_intents
from tests.builders import NOON


@pytest.fixture(scope="module")
async def database(new_deployment):
    database = Database.from_settings((await new_deployment()).settings())
    await migrate(database)
    yield database
    await database.close()


async def test_replicas_add_to_one_total_at_once_and_in_any_order(database):
    amounts = [((NOON + timedelta(hours=hour), "silent"), 1) for hour in (0, 1, 24)]

    async def replica(order):
        writer = Totals(database)
        for _ in range(5):
            async with database.transaction() as connection:
                await writer.add(connection, dict(amounts[::order]))

    await asyncio.gather(replica(1), replica(-1))
    days = await Totals(database).since(Interval.DAY, NOON - timedelta(hours=12))
    assert [days[day]["silent"] for day in sorted(days)] == [20, 10]
    assert len(await Totals(database).since(Interval.HOUR, NOON + timedelta(hours=1))) == 2


async def test_intents_and_a_short_backlog_come_from_the_tickets(database, monkeypatch):
    assert await seen_intents(database) == []
    shared = {"version": 1, "status": "processing", "updated_at": NOON, "state": "{}"}
    rows = [
        {**shared, "id": f"1{n}", "stage": "needs_human", "intent": intent}
        for n, intent in enumerate(["refund", None, "退货", "refund", "delivery"])
    ]
    async with database.transaction() as connection:
        await connection.execute(insert(tickets), rows)
        await Totals(database).add(connection, {(NOON, "backlog"): 7})
    assert await seen_intents(database) == ["delivery", "refund", "退货"]
    assert await Totals(database).backlog() == 5
    monkeypatch.setattr(totals, "COUNTED_BACKLOG", 3)
    assert await Totals(database).backlog() == 7


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("REFUND", ["z", "a"]),
        ("refund 100%", ["a"]),
        ("%", ["a"]),
        ('"back"', ["z"]),
        ("退货 shipping", ["c"]),
        ("title", []),
    ],
)
async def test_articles_are_found_by_their_words_with_titles_first(database, words, ids):
    articles = Articles(database)
    await articles.put(
        [
            Article(id="a", title="Returns", body="A refund of 100%."),
            Article(id="z", title="Refunds", body='Money "back".'),
            Article(id="c", title="如何退货", body="七天内。", intents="shipping"),
        ]
    )
    found, total = await articles.find(words.split(), limit=10)
    assert ([article.id for article in found], total) == (ids, len(ids))


async def test_of_two_editors_of_one_version_only_the_first_is_saved(database):
    articles, first = Articles(database), Article(id="hours", title="Hours", body="9 to 5")
    await articles.put([first])

    async def edit(body):
        edited = first.model_copy(update={"body": body})
        await DocumentEditor(database).replace(edited, seen=version(first), by=body)

    results = await asyncio.gather(edit("8 to 4"), edit("10 to 6"), return_exceptions=True)
    [refused] = [result for result in results if isinstance(result, EditedMeanwhile)]
    assert first != refused.stored == await articles.get("hours")
    [entry] = await AuditLog(database).page(subject="hours", limit=2)
    assert (entry.action, entry.by) == ("articles.change", refused.stored.body)
