import asyncio
from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from deskhand.cli.database import existing_database, migrated_database
from deskhand.cli.evaluation.replay import load_recordings, replay
from deskhand.cli.evaluation.snapshot import copy_knowledge
from deskhand.contracts.documents import Article, Order
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.features.search.gaps import find_gaps
from deskhand.infra.settings import Settings
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.fitted_models import StoredFit, load_fit, store_fit
from deskhand.infra.store.tables import metadata
from tests.cli.evaluation.garden import GNOME, GNOMES, HOSE, HOSES, MOWER
from tests.harness import Deployment

SETTINGS = {"autonomy": "threshold"}
OWN_REPLY = "Clean the spark plug of the lawn mower, and it will start."


@pytest.fixture(scope="module")
async def recorded(new_deployment, embedder):
    """A stopped deployment, with two reviews of one question and a conversation."""
    deployment = await new_deployment()
    async with deployment.running(**SETTINGS) as client:
        for article in (GNOMES, HOSES):
            await Collection(client.host.runtime.database, Article).put([Article(**article)])
        learners = [service for service in client.host.services if hasattr(service, "catch_up")]
        tickets = []
        for body in (MOWER, MOWER, GNOME):
            for learner in learners:
                await learner.catch_up()
            tickets.append(ticket := await client.ask(body))
            if body == MOWER:
                assert (await client.review(ticket, "edit", reply=OWN_REPLY)).is_success
        await client.write(ticket, f"{HOSE} The leaking part of the hose is close to the tap end.")
    assert (tickets[0]["similar"], len(tickets[1]["similar"])) == ([], 1)
    return deployment, [ticket["id"] for ticket in tickets]


@pytest.fixture
def rerun(recorded, services, progress):
    async def rerun(ids, **changes):
        settings = recorded[0].settings(**SETTINGS | changes)
        async with existing_database(settings) as database:
            before = await contents(database)
            recordings = await load_recordings(database, ids)
            replayed = await replay(database, recordings, settings, services, progress)
            assert await contents(database) == before
        return replayed

    return rerun


async def contents(database):
    async with database.read() as connection:
        return [set(await connection.execute(select(table))) for table in metadata.sorted_tables]


async def test_with_nothing_changed_no_ticket_changes_or_meets_its_own_review(recorded, rerun):
    replayed = await rerun(recorded[1])
    assert [(ticket.changes, ticket.turn) for ticket in replayed] == [([], 1), ([], 1), ([], 2)]


async def test_a_summary_has_no_personal_details(recorded, services, progress):
    settings = recorded[0].settings(**SETTINGS)
    async with existing_database(settings) as database:
        [recording] = await load_recordings(database, recorded[1][:1])
        turn = recording.turns[0]
        turn.wrote = turn.wrote.model_copy(update={"subject": "Write to ann@example.com"})
        [replayed] = await replay(database, [recording], settings, services, progress)
    assert replayed.summary == "Write to [EMAIL]"


async def test_a_changed_setting_shows_at_its_own_step(recorded, rerun):
    (gnome,) = await rerun(recorded[1][2:], autonomy="off")
    assert [dict(change) for change in gnome.changes] == [
        {"step": "decision", "before": "answered alone", "after": "handed off: autonomy_off"}
    ]


async def test_replies_in_a_reviewers_own_words_are_a_gap(recorded, embedder):
    async with existing_database(recorded[0].settings()) as database:
        gaps = await find_gaps(database, embedder, last=10, top=5)
        latest = await find_gaps(database, embedder, last=2, top=5)
    assert (gaps.tickets, gaps.unanswered, gaps.groups[0].size) == (3, 2, 2)
    assert (latest.tickets, latest.unanswered, latest.groups) == (2, 1, ())


async def test_a_new_article_shows_first_at_the_search(recorded, rerun):
    async with existing_database(recorded[0].settings()) as database:
        articles = Collection(database, Article)
        await articles.put([Article(id="mowers", title=MOWER, body=OWN_REPLY)])
        try:
            first, _, gnome = await rerun(recorded[1])
        finally:
            await DocumentEditor(database).delete(Article, "mowers", by="test")
    assert (first.first_change, first.changes[0].after) == ("articles", "mowers")
    assert (first.changes[-1].after, gnome.first_change) == ("answered alone", None)


async def test_the_copy_has_the_fitted_model_and_no_other_customers_orders(recorded, tmp_path):
    bought = {"items": ["Gnome"], "amount": 9, "status": "paid", "ordered_at": "2027-01-04"}
    orders = [Order(id=name, customer_id=name, **bought) for name in ("ann", "bo")]
    async with (
        existing_database(recorded[0].settings()) as source,
        migrated_database(Settings(data_dir=tmp_path)) as copy,
    ):
        await Collection(source, Order).put(orders)
        await store_fit(source, "another", fit := StoredFit("digest", b"weights"), revision=99)
        await copy_knowledge(source, copy, customers={"ann"}, excluding=())
        assert await Collection(copy, Order).page(after=None, limit=5) == orders[:1]
        assert await load_fit(copy, "another") == fit


async def test_a_refund_is_rehearsed_in_its_place_and_never_made_again(
    tmp_path, services, progress
):
    today = datetime.now(UTC).date()
    bought = {"items": ["Gnome"], "amount": 9, "status": "delivered", "ordered_at": today}
    calls = []

    async def shop(reader, writer):
        calls.append(await reader.readuntil(b"}"))
        writer.write(b'HTTP/1.0 200 OK\r\n\r\n{"status": "done"}')
        writer.close()

    async with await asyncio.start_server(shop, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        deployment = Deployment(
            {"data_dir": tmp_path, "shop": {"actions_url": url}, "learn_from_reviews": False}
        )
        async with deployment.running() as client:
            orders = Collection(client.host.runtime.database, Order)
            await orders.put([Order(id="o1", customer_id="ann", **bought)])
            first = await client.ask("I want a refund for my order", customer_id="ann")
            assert (await client.review(first, "approve")).json()["stage"] == "completed"
            second = await client.ask("I want a refund for my order", customer_id="ann")
        async with existing_database(settings := deployment.settings()) as database:
            for tickets in ([first, second], [second]):
                recordings = await load_recordings(database, [ticket["id"] for ticket in tickets])
                replayed = await replay(database, recordings, settings, services, progress)
                assert [ticket.changes for ticket in replayed] == [[]] * len(tickets)
    assert "refused" in recordings[0].turns[0].findings["order"]
    assert len(calls) == 1
