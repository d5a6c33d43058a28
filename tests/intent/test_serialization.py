"""A start reuses the stored model if, and only if, it is still right."""

from io import BytesIO

import numpy as np
import pytest

from deskhand.contracts.documents import PastTicket
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.features.search.change_feed import Update
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.fitted_models import StoredFit, load_fit, store_fit
from deskhand_intent import serialization
from deskhand_intent.linear import LinearSvm
from deskhand_intent.serialization import pack
from deskhand_intent.snapshot import ModelSnapshot
from tests.features.search.tasks import ask
from tests.features.search.updates import update
from tests.intent.test_classifier import EXAMPLES, intents, tickets

PAST = tickets(EXAMPLES)


@pytest.fixture(scope="module")
def view(embedder):
    return ModelSnapshot().updated(update(embedder, PAST))


@pytest.fixture(scope="module")
def fit(view, embedder):
    return view.new_fit(embedder)


@pytest.fixture(scope="module")
def stored(fit, embedder):
    return pack(fit, embedder)


def test_a_stored_model_answers_like_the_one_that_was_fitted(view, fit, stored, embedder):
    asked = ["Printing fails", "退款呢", "Best recipe for lasagne?"]
    again = ModelSnapshot(view.examples, view.stored_fit(stored, embedder))
    assert intents(embedder, again, *asked) == intents(
        embedder, ModelSnapshot(view.examples, fit), *asked
    )
    assert not again.has_changed


def test_only_a_start_makes_do_with_a_model_that_lacks_a_few_examples(view, fit, stored, embedder):
    one, many = (update(embedder, tickets({"refund": texts})) for texts in (["a"], ["a", "b"]))
    assert view.updated(one).stored_fit(stored, embedder)
    assert not view.updated(many).stored_fit(stored, embedder)
    assert not ModelSnapshot(view.examples, fit).updated(one).stored_fit(stored, embedder)


@pytest.mark.parametrize("change", [{"intent": "refund"}, {"body": "Other words"}, None])
def test_it_is_not_used_once_an_example_has_changed_or_gone(view, stored, embedder, change):
    gone = Update({PAST[0].id: None}, [])
    news = update(embedder, [PAST[0].model_copy(update=change)]) if change else gone
    assert not view.updated(news).stored_fit(stored, embedder)


def test_it_is_not_used_by_other_code_or_another_embedder(view, stored, embedder, monkeypatch):
    for change in [
        (embedder, "identity", "other"),
        (serialization, "_code_digest", lambda: "other"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(*change)
            assert not view.stored_fit(stored, embedder)


def test_damaged_or_pickled_arrays_are_passed_over(view, stored, embedder):
    np.savez(pickled := BytesIO(), ids=np.array([{}], object))
    flipped = stored.arrays[:5_000] + bytes(100) + stored.arrays[5_100:]
    for arrays in (b"", stored.arrays[:-100], flipped, pickled.getvalue()):
        assert not view.stored_fit(stored._replace(arrays=arrays), embedder)


async def test_a_second_start_fits_nothing(deployment, database, embedder, monkeypatch):
    async def answer():
        async with deployment.running("intent") as client:
            return (await ask(client.host.services[0], "Printing fails")).intent

    await Collection(database, PastTicket).put(PAST)
    first = await answer()
    monkeypatch.delattr(LinearSvm, "learn")
    assert await answer() == first
    assert first.label == "printer"


async def test_a_model_is_not_stored_if_an_example_was_deleted_while_it_was_fitted(database):
    history, model = Collection(database, PastTicket), StoredFit("digest", b"weights")
    await history.put(PAST)
    before = (await history.changes(since=0)).revision
    await DocumentEditor(database).delete(PastTicket, PAST[0].id, by="test")
    await store_fit(database, "intent", model, revision=before)
    assert await load_fit(database, "intent") is None
    await store_fit(database, "intent", model, revision=before + 1)
    assert await load_fit(database, "intent") == model
