"""The three agents follow the history collection while they serve."""

import asyncio
import threading

import pytest

from deskhand.contracts.documents import Article, PastTicket
from deskhand.infra.store.documents import Collection
from deskhand_intent.snapshot import ModelSnapshot
from tests.features.search.tasks import ask
from tests.harness import eventually

PUDDLE = "There is a puddle on my floor"


def past(intent, count=10):
    return [
        PastTicket(id=f"{intent}{n}", body=f"{intent} {n}", intent=intent) for n in range(count)
    ]


async def trickle(database, *tickets):
    async with database.transaction() as connection:
        await Collection(database, PastTicket).write(connection, tickets)


@pytest.fixture
async def agents(deployment, database, embedder):
    await Collection(database, Article).put([Article(id="hose", title="Hose", body="Tighten it.")])
    await Collection(database, PastTicket).put(past("refund") + past("printer"))
    async with deployment.running("intent", "knowledge", "history") as client:
        yield client.host.services


async def test_a_review_teaches_all_three_and_only_an_overhaul_changes_their_method(
    agents, database
):
    async def methods():
        await asyncio.gather(*(agent.catch_up() for agent in agents))
        return {agent.method for agent in agents}

    before = await methods()
    review = PastTicket(
        id="r", body=PUDDLE, intent="leak", articles="hose", resolution="Tighten it"
    )
    await trickle(database, review, *past("invoice"))
    assert await methods() == before
    intent, articles, similar = [await ask(agent, PUDDLE) for agent in agents]
    assert (intent.intent.label, articles.candidate.id) == ("leak", "hose")
    assert (similar.hits[0].id, similar.candidate) == ("r", None)

    await Collection(database, PastTicket).put(past("warranty"))
    assert (await methods()).isdisjoint(before)


async def test_a_refit_holds_up_neither_answers_nor_the_next_review(agents, database, monkeypatch):
    intent, started, release, new_fit = (
        agents[0],
        threading.Event(),
        threading.Event(),
        ModelSnapshot.new_fit,
    )

    def slow_fit(view, embedder):
        started.set()
        release.wait(30)
        return new_fit(view, embedder)

    async def has_learnt():
        return (await ask(intent, PUDDLE)).intent.label == "leak"

    monkeypatch.setattr(ModelSnapshot, "new_fit", slow_fit)
    await Collection(database, PastTicket).put(past("invoice"))
    await eventually(started.is_set)
    await trickle(database, PastTicket(id="r", body=PUDDLE, intent="leak"))
    await eventually(has_learnt)
    release.set()
    await intent.catch_up()
    assert await has_learnt()


async def test_knowledge_embeds_only_the_past_tickets_that_it_needs(deployment, database, embedder):
    history = Collection(database, PastTicket)
    tickets = [*past("refund"), PastTicket(id="spam", body="Buy our pills", out_of_scope=True)]
    await history.put(tickets)
    async with deployment.running("knowledge"):
        assert list(await history.cached_vectors([ticket.id for ticket in tickets])) == ["spam"]
