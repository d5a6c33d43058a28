"""Among many documents, the nearest are found without scoring them all."""

import numpy as np
import pytest

from deskhand.contracts.documents import PastTicket
from deskhand.search import segment, shortlist
from deskhand.search.entries import Entry
from deskhand.search.index import Index
from deskhand.search.vectors import unit

SIZE = 4_000

pytestmark = pytest.mark.filterwarnings("ignore:One of the clusters is empty")


def made_up(count, seed, *, readable=True):
    """Texts on 40 topics, each with its own words and direction."""
    random, directions = np.random.default_rng(seed), np.random.default_rng(0).normal(size=(40, 32))
    topics = random.integers(40, size=count)
    texts = [" ".join(f"w{10 * t + n}" for n in random.integers(30, size=6)) for t in topics]
    vectors = unit(directions[topics] + random.normal(size=(count, 32))) * readable
    return texts, vectors.astype(np.float32)


def entries(texts, vectors, prefix=""):
    return [
        Entry(PastTicket(id=f"{prefix}{n}", body=text), [text], vectors[n : n + 1])
        for n, text in enumerate(texts)
    ]


@pytest.fixture
def large(monkeypatch):
    """Makes an index that is large by lowered standards."""
    monkeypatch.setattr(segment, "MANY", SIZE // 2)
    for name, value in {"CLUSTER_SIZE": 50, "PROBED": 200, "DIMENSIONS": 24}.items():
        monkeypatch.setattr(shortlist, name, value)
    monkeypatch.setattr(shortlist, "POSTINGS", 50)
    monkeypatch.setattr(shortlist, "FEW_POSTINGS", 30)
    return lambda *documents: Index.empty(32).updated((), entries(*documents))


@pytest.mark.parametrize("readable", [True, False])
def test_it_finds_nearly_all_of_the_nearest_and_scores_them_exactly(large, readable):
    index, asked = large(*made_up(SIZE, 1, readable=readable)), made_up(50, 2)
    assert isinstance(index._settled, segment.LargeSegment)
    exact, found = index.similarities(index.queries(*asked)), index.nearest(*asked, 5)
    positions = np.array([[int(match.document.id) for match in five] for five in found])
    scores, closeness = np.array([[match[1:] for match in five] for five in found]).T
    np.testing.assert_allclose(scores.T, np.take_along_axis(exact, positions, axis=1), atol=1e-5)
    assert np.mean(scores >= np.sort(exact)[:, -5] - 1e-5) > 0.95
    average = exact.mean(axis=1)
    np.testing.assert_allclose(closeness, (scores - average) / (1 - average), atol=0.02)


def test_a_new_document_is_found_and_a_deleted_one_is_not(large):
    texts, vectors = made_up(SIZE, 1)
    new = made_up(1, 3)
    index = large(texts, vectors).updated((), entries(*new, "new"))

    def closest(index, *asked):
        return index.nearest(*asked, 20)[0][0].document.id

    assert (closest(index, *new), closest(index, texts[:1], vectors[:1])) == ("new0", "0")
    assert closest(index.updated({"0"}, []), texts[:1], vectors[:1]) != "0"


def test_identical_documents_and_a_query_like_none_are_no_trouble(large):
    vectors = np.repeat(made_up(1, 1)[1], SIZE, axis=0)
    index = large(["same words"] * SIZE, vectors)
    same, nothing = index.nearest(["same words", "???"], vectors[:2] * np.float32([[1], [0]]), 20)
    assert [round(match.similarity, 3) for match in same] == [1] * 20
    assert [match.similarity for match in nothing] == [0] * 20
