"""What is removed stops being quoted, whatever becomes of the embedding of other documents."""

import threading
from contextlib import contextmanager

import pytest

from deskhand.contracts.documents import Article, PastTicket
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.features.search import entries
from deskhand.infra.embeddings.remote_model import EndpointDown
from deskhand.infra.store.documents import Collection
from tests.features.search.tasks import ask
from tests.harness import eventually

QUESTION = "My garden hose leaks at the tap"
ANSWER = "If the garden hose leaks at the tap, tighten the connector."
HOSE = Article(id="hose", title="The garden hose leaks at the tap", body=ANSWER)
PAST = PastTicket(id="hose", body=QUESTION, resolution=ANSWER)
OTHER = {
    Article: Article(id="invoice", title="Invoices", body="They are in your account."),
    PastTicket: PastTicket(id="invoice", body="Where is my invoice?"),
}


@contextmanager
def embedding_held_up(monkeypatch, *, failing):
    """Gives an event that is set once an embedding has begun."""
    began, released, embed = threading.Event(), threading.Event(), entries._embed_missing

    def held_up(*arguments):
        began.set()
        if failing and not released.is_set():
            raise EndpointDown("It is switched off.")
        released.wait(60)
        return embed(*arguments)

    monkeypatch.setattr(entries, "_embed_missing", held_up)
    try:
        yield began
    finally:
        released.set()


@pytest.mark.parametrize("failing", [False, True], ids=["slow", "failing"])
@pytest.mark.parametrize(
    ("name", "document", "change"),
    [
        ("knowledge", HOSE, None),
        ("knowledge", HOSE, {"body": "If the garden hose leaks at the tap, call us."}),
        ("knowledge", HOSE, {"audience": "internal"}),
        ("history", PAST, None),
        ("history", PAST, {"resolution": "Please call us about the hose."}),
    ],
)
async def test_a_removal_does_not_wait_for_other_embeddings(
    deployment, database, embedder, monkeypatch, name, document, change, failing
):
    async def quotes_the_old_text():
        return "tighten" in str((await ask(agent, QUESTION)).candidate)

    async def has_dropped_it():
        return not await quotes_the_old_text()

    kind, editor = type(document), DocumentEditor(database)
    await Collection(database, kind).put([document])
    async with deployment.running(name) as client:
        (agent,) = client.host.services
        assert await quotes_the_old_text()
        with embedding_held_up(monkeypatch, failing=failing) as began:
            await editor.put(OTHER[kind], by="ada")
            await eventually(began.is_set)
            if change:
                await editor.put(kind(**dict(document) | change), by="ada")
            else:
                await editor.delete(kind, document.id, by="ada")
            await eventually(has_dropped_it)
        await agent.catch_up()
        assert await has_dropped_it()
        if change and "audience" not in change:
            assert "call us" in str((await ask(agent, QUESTION)).candidate)
