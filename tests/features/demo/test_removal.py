"""The demo and a real installation never share a database."""

import asyncio
from datetime import UTC, date, datetime

import pytest
from sqlalchemy import delete, true

from deskhand.cli.autonomy import headline
from deskhand.contracts.documents import Article, Case, Order, PastTicket
from deskhand.contracts.facts import Verdict
from deskhand.contracts.ids import lesson_id
from deskhand.contracts.payloads import DraftScored
from deskhand.features.autonomy.report import autonomy_report
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.demo.content import KINDS, demo_documents
from deskhand.features.demo.loading import FEW, accept_additions, load_demo
from deskhand.features.demo.removal import remove_demo
from deskhand.features.demo.state import DemoState, holds_demo
from deskhand.infra.settings import Policy, SetupError
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.fitted_models import StoredFit, load_fit, store_fit
from deskhand.infra.store.tables.content import documents
from tests import scripted

pytestmark = pytest.mark.slow

ARTICLES = demo_documents(Article)
PRINTER = ARTICLES["printer-connection"]
OWN = [Article(id=f"own-{n}", title="Gnomes", body=f"Paint gnome {n}.") for n in range(FEW + 1)]


async def stored(database, kind):
    changes = await Collection(database, kind).changes(since=0)
    return {key: document for key, document in changes.documents.items() if document}


async def everything(database):
    return [document for kind in KINDS for document in (await stored(database, kind)).values()]


@pytest.fixture(params=["with its state", "as 0.1 left it"])
async def mixed(database, request):
    await load_demo(database)
    if request.param == "as 0.1 left it":
        async with database.transaction() as connection:
            state = documents.c.collection == DemoState.collection
            await connection.execute(delete(documents).where(state))
    return database


async def test_only_what_the_user_stored_is_left(mixed):
    theirs = [
        PRINTER.model_copy(update={"body": "Call us.", "url": None}),
        OWN[0],
        PastTicket(id="past-001", body="Where is my gnome?"),
        Case(id="recent-001", body="Gnome paint?", expect={"articles": ["own-0"]}),
        Order(
            id="BW-1001",
            customer_id="ann",
            items="Gnome",
            amount=5,
            status="paid",
            ordered_at=date(2026, 1, 1),
        ),
    ]
    for document in theirs:
        await Collection(mixed, type(document)).put([document])
    await remove_demo(mixed)
    assert sorted(await everything(mixed), key=str) == sorted(theirs, key=str)
    assert not await holds_demo(mixed)


async def test_an_edited_article_with_the_demos_text_is_kept_from_customers(mixed):
    first, second, third, fourth = list(ARTICLES.values())[:4]
    edited = [
        first.model_copy(update={"intents": (*first.intents, "gnomes")}),
        second.model_copy(update={"title": "Ours", "url": "https://gnomes.example"}),
        third.model_copy(update={"id": "copy", "body": f"{third.body}\nOr ring us."}),
        fourth.model_copy(update={"body": "Call us."}),
    ]
    await Collection(mixed, Article).put(edited)
    await Collection(mixed, PastTicket).put(
        [PastTicket(id=lesson_id("t", 1), body="Help", resolution=first.body)]
    )
    await remove_demo(mixed)
    left = await stored(mixed, Article)
    assert {it.id: it.body for it in edited} == {it.id: it.body for it in left.values()}
    assert [(it.id, it.url) for it in left.values() if it.is_public] == [(fourth.id, None)]
    assert (left[first.id].intents, left[second.id].url) == (("gnomes",), "https://gnomes.example")
    assert await stored(mixed, PastTicket) == {}


async def test_new_labels_do_not_make_a_sample_the_users(mixed):
    first, second = [t for t in demo_documents(PastTicket).values() if t.resolution][:2]
    edited = [
        first.model_copy(update={"intent": "gnomes"}),
        second.model_copy(update={"resolution": f"{second.resolution} Or ring us."}),
        demo_documents(Case)["recent-001"].model_copy(update={"customer_id": "ann"}),
        demo_documents(Order)["BW-1001"].model_copy(update={"customer_id": "ann"}),
    ]
    for document in edited:
        await Collection(mixed, type(document)).put([document])
    await remove_demo(mixed)
    assert await everything(mixed) == [edited[1].model_copy(update={"held": False})]


async def test_the_demo_is_found_after_its_orders_were_deleted(mixed):
    async with mixed.transaction() as connection:
        await Collection(mixed, Order).remove(connection, true())
    await remove_demo(mixed)
    assert await everything(mixed) == []


async def test_lessons_lose_the_demo_and_keep_a_reviewers_own_words(mixed):
    chinese = next(a for a in ARTICLES.values() if not a.body.isascii() and "。" in a.body)
    past = next(t for t in demo_documents(PastTicket).values() if t.resolution)
    own_words = "Bring the printer to our shop in Leeds, and we will look at it for free."
    resolutions = [
        f"Hello,\n\n{PRINTER.body}",
        "Hi Ann! Put the printer and computer on the same Wi-Fi network, then tell us. Love, Bo",
        f"您好：{chinese.body[:30]}……有问题请来店里。",
        past.resolution,
        own_words,
    ]
    about = {"body": "Help", "articles": [PRINTER.id, "own-0"], "intent": PRINTER.intents[0]}
    lessons = [
        PastTicket(id=lesson_id("t", n), resolution=text, **about)
        for n, text in enumerate(resolutions)
    ]
    await Collection(mixed, PastTicket).put(lessons)
    await remove_demo(mixed)
    (left,) = await everything(mixed)
    assert (left.resolution, left.articles, left.intent) == (own_words, ("own-0",), None)


async def test_the_proof_the_trust_and_the_fit_go_and_the_banner_with_them(mixed):
    verdict = Verdict(
        right=False,
        confidence=0.9,
        agent="knowledge",
        method="any",
        drawn=True,
        by_a_person=False,
        at=datetime.now(UTC),
    )
    async with mixed.transaction() as connection:
        await VerdictStore(mixed, 0.05).write(
            connection, [DraftScored(sample="a" * 32, verdict=verdict)]
        )
    await store_fit(mixed, "intent", StoredFit("digest", b"weights"), revision=1)
    before = await autonomy_report(mixed, Policy())
    await remove_demo(mixed)
    after = await autonomy_report(mixed, Policy())
    assert (len(before.proofs), len(before.trust), after.proofs, after.trust) == (1, 1, [], {})
    assert ["its own sample tickets" in headline(now) for now in (before, after)] == [True, False]
    assert await load_fit(mixed, "intent") is None


async def test_no_process_goes_on_before_the_demo_is_gone(mixed, deployment):
    async def start():
        database = Database.from_settings(deployment.settings())
        try:
            await remove_demo(database)
            return await everything(database)
        finally:
            await database.close()

    assert await asyncio.gather(*(start() for _ in range(4))) == [[]] * 4


async def test_a_built_in_service_removes_it_and_an_agent_that_joins_does_not(database, deployment):
    await load_demo(database)
    async with deployment.running(scripted.Knowledge):
        assert await holds_demo(database)
    async with deployment.running("orders"):
        assert await everything(database) == []


async def test_the_demos_files_are_the_users_if_they_imported_them(database):
    await Collection(database, Article).put(list(ARTICLES.values()))
    await remove_demo(database)
    assert await stored(database, Article) == ARTICLES


async def test_the_demo_can_be_loaded_again_after_it_was_removed(mixed):
    whole = await everything(mixed)
    await remove_demo(mixed)
    await load_demo(mixed)
    assert sorted(await everything(mixed), key=str) == sorted(whole, key=str)


@pytest.mark.parametrize("was_a_demo", [False, True])
async def test_the_demo_refuses_articles_that_were_stored_while_none_ran(database, was_a_demo):
    if was_a_demo:
        await load_demo(database)
    await Collection(database, Article).put(OWN[:1])
    before = await everything(database)
    with pytest.raises(SetupError, match="your own documents"):
        await load_demo(database)
    assert await everything(database) == before


async def test_a_running_demo_takes_a_few_documents_but_not_a_help_centre(database, deployment):
    async with deployment.running("gateway", demo=True) as client:
        for article in OWN[:FEW]:
            await client.json("POST", "/v1/articles", json=article.model_dump(mode="json"))
        await client.delete(f"/v1/articles/{PRINTER.id}")
    await load_demo(database)
    assert (await stored(database, Article)).keys() ^ ARTICLES.keys() == {
        PRINTER.id,
        *(article.id for article in OWN[:FEW]),
    }
    await Collection(database, Article).put(OWN)
    await accept_additions(database)
    with pytest.raises(SetupError, match="your own documents"):
        await load_demo(database)
