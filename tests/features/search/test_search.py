import os

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.contracts.documents import Article
from deskhand.features.search.entries import IndexEntry, embed_documents
from deskhand.features.search.index import Index
from deskhand.features.search.passages import searchable_texts
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.settings import EmbeddingSettings, SetupError
from deskhand.infra.store.documents import Collection
from tests.features.search.updates import similarities, update

TEXTS = ["refund my order", "printer is offline", "退款多久到账", "打印机脱机", "!!!"]


def article(body, id="a"):
    return Article(id=id, title="Title", body=body)


def test_meaning_is_close_and_an_unreadable_script_is_zero(embedder):
    refund, printer, chinese, money = embedder.embed([*TEXTS[:3], "I want my money back"])
    assert refund @ money > printer @ money + 0.2
    assert not chinese.any()


def test_a_passed_on_vector_is_used_only_with_its_own_model(embedder):
    refund, printer = embedder.embed(TEXTS[:2])
    ours = embedder.pack(printer)
    vectors = embedder.reuse([TEXTS[0]] * 2, [ours, ours.model_copy(update={"model": "other"})])
    assert min(vectors[0] @ printer, vectors[1] @ refund) > 0.98


def test_the_model_can_be_a_folder(embedder):
    default = EmbeddingSettings()
    folder = snapshot_download(default.model, allow_patterns=[default.file, "tokenizer.json"])
    assert Embedder(EmbeddingSettings(model=os.fspath(folder))).identity == embedder.identity


def test_a_model_that_cannot_be_loaded_says_how_to_get_one(tmp_path):
    with pytest.raises(SetupError, match=r"(?s)hf download.*DESKHAND_EMBEDDING__MODEL"):
        Embedder(EmbeddingSettings(model=str(tmp_path)))


async def test_a_document_is_embedded_again_only_when_it_has_changed(
    database, embedder, monkeypatch
):
    collection, embedded, embed = Collection(database, Article), [], embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda texts: embedded.extend(texts) or embed(texts))
    for documents in ([article("one"), article("two", "b")], [article("one"), article("2", "b")]):
        assert len([entry async for entry in embed_documents(collection, embedder, documents)]) == 2
    assert embedded == ["Title\none", "Title\ntwo", "Title\n2"]


CHANGE = st.dictionaries(st.sampled_from("abcd"), st.lists(st.sampled_from(TEXTS), max_size=3))


@settings(max_examples=30)
@given(st.lists(CHANGE, max_size=4))
def test_an_index_that_followed_changes_scores_like_one_built_afresh(embedder, changes):
    vector = dict(zip(TEXTS, embedder.embed(TEXTS), strict=True))

    def apply(index, change):
        entries = [
            IndexEntry(article("-", key), texts, np.array([vector[text] for text in texts]))
            for key, texts in change.items()
            if texts
        ]
        return index.updated(set(change), entries)

    def scores(index):
        matrix = similarities(index, TEXTS, np.array(list(vector.values())))
        assert ((matrix >= 0) & (matrix <= 1)).all()
        return matrix[:, np.argsort([document.id for document in index.documents])]

    followed, final = Index.empty(embedder.dimensions), {}
    for change in changes:
        followed, final = apply(followed, change), final | change
    afresh = apply(Index.empty(embedder.dimensions), final)
    np.testing.assert_allclose(scores(followed), scores(afresh), atol=1e-5)


def test_one_more_document_is_found_without_weighing_the_others_anew(embedder):
    def scores(index):
        return similarities(index, TEXTS[:2], embedder.embed(TEXTS[:2]))

    many = [article(f"refund number {n}", n) for n in range(40)]
    before = Index.empty(embedder.dimensions).updated(*update(embedder, many))
    after = before.updated(*update(embedder, [article("refund a printer that is offline")]))
    np.testing.assert_array_equal(scores(after)[:, :40], scores(before))
    assert after.documents[scores(after)[1].argmax()].id == "a"
    assert (
        after.passage_similarities(after.queries(TEXTS[1:2], embedder.embed(TEXTS[1:2])), 0, 40)
        > 0.5
    )
    np.testing.assert_array_equal(scores(after.updated({"a"}, [])), scores(before))


def test_passages_follow_headings_but_not_code_comments_or_link_lists():
    body = "Intro.\n## Install\n```\n# as root\n```\n## See also\n- Other article"
    assert searchable_texts(article(body)) == ["Title\nIntro.", "Title\nInstall\n# as root"]


PIECES = ["word ", "A sentence. ", "没有空格的句子。", "\n", "\n\n", "x" * 700, "长" * 300]


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 60)), max_size=8))
def test_passages_are_bounded_and_together_hold_the_whole_text(runs):
    body = "start " + "".join(piece * times for piece, times in runs)
    passages = [text.removeprefix("Title\n") for text in searchable_texts(article(body))]
    assert "".join("".join(passages).split()) == "".join(body.split())
    assert max(map(len, passages)) <= 1300


def test_a_sentence_that_was_wrapped_at_the_margin_is_searched_whole():
    body = "Water the plant once a week in the growing season. Do not\nspray it in direct sun."
    [passage] = searchable_texts(Article(id="a", title="Care", body=body))
    assert "Do not spray it" in passage
