"""Among many documents, the nearest are found without scoring them all."""

import numpy as np
import pytest

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.facts import Intent
from deskhand.features.search import large_segment, shortlist
from deskhand.features.search.change_feed import Update
from deskhand.features.search.entries import IndexEntry
from deskhand.features.search.index import Index
from deskhand.infra.embeddings.vectors import unit
from deskhand_knowledge.article_index import ArticleIndex, ArticleQuery
from deskhand_knowledge.precedents import Precedents
from tests.features.search.updates import similarities

SIZE = 3_000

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
        IndexEntry(PastTicket(id=f"{prefix}{n}", body=text), [text], vectors[n : n + 1])
        for n, text in enumerate(texts)
    ]


@pytest.fixture(autouse=True)
def lowered_standards(monkeypatch):
    monkeypatch.setattr(large_segment, "MANY", SIZE // 2)
    for name, value in {"DIMENSIONS": 28, "POSTINGS": 1, "FEW_POSTINGS": 30}.items():
        monkeypatch.setattr(shortlist, name, value)


def large(texts, vectors):
    return Index.empty(32).updated((), entries(texts, vectors))


def scoring_all(build, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large_segment, "MANY", 2 * SIZE)
        return build(*arguments)


@pytest.mark.parametrize("readable", [True, False])
def test_it_finds_nearly_all_of_the_nearest_and_scores_them_exactly(readable):
    documents, asked = made_up(SIZE, 1, readable=readable), made_up(50, 2)
    index = large(*documents)
    assert len(index.nearest(*asked, SIZE)[0]) == shortlist.SHORTEST
    exact, found = similarities(scoring_all(large, *documents), *asked), index.nearest(*asked, 5)
    positions = np.array([[int(match.document.id) for match in five] for five in found])
    scores, closeness = np.array([[match[1:] for match in five] for five in found]).T
    np.testing.assert_allclose(scores.T, np.take_along_axis(exact, positions, axis=1), atol=1e-5)
    assert np.mean(scores >= np.sort(exact)[:, -5] - 1e-5) > 0.95
    average = exact.mean(axis=1)
    np.testing.assert_allclose(closeness, (scores - average) / (1 - average), atol=0.02)


def test_a_new_document_is_found_and_a_deleted_one_is_not():
    texts, vectors = made_up(SIZE, 1)
    new = made_up(1, 3)
    index = large(texts, vectors).updated((), entries(*new, "new"))

    def closest(index, *asked):
        return index.nearest(*asked, 20)[0][0].document.id

    assert (closest(index, *new), closest(index, texts[:1], vectors[:1])) == ("new0", "0")
    assert closest(index.updated({"0"}, []), texts[:1], vectors[:1]) != "0"


def test_identical_documents_and_a_query_like_none_are_no_trouble():
    vectors = np.repeat(made_up(1, 1)[1], SIZE, axis=0)
    index = large(["same words"] * SIZE, vectors)
    same, nothing = index.nearest(["same words", "???"], vectors[:2] * np.float32([[1], [0]]), 20)
    assert [round(match.similarity, 3) for match in same] == [1] * 20
    assert [match.similarity for match in nothing] == [0] * 20


def test_documents_with_no_terms_get_none_of_their_neighbours():
    texts, vectors = made_up(SIZE, 1)
    documents = ["???" if n % 2 else text for n, text in enumerate(texts)], vectors
    asked = texts[:5], vectors[:5]
    exact = similarities(scoring_all(large, *documents), *asked)
    np.testing.assert_allclose(similarities(large(*documents), *asked), exact, atol=1e-5)


def library():
    """English articles of three passages, with a few Chinese ones among them, and a late one."""
    texts, vectors = made_up(SIZE + 300, 1)
    articles = [
        IndexEntry(
            Article(id=n, title="-", body="-" if n % 300 else "退款", intents=f"intent {n}"),
            texts[n : n + 3],
            vectors[n : n + 3],
        )
        for n in range(0, len(texts), 3)
    ]
    settled = ArticleIndex(Index.empty(32)).updated(Update({}, articles[:-1]))
    return settled.updated(Update({}, articles[-1:]))


def answers(library, language="en", intent=None, past=()):
    texts, vectors = made_up(50, 2)
    questions = [ArticleQuery(text, language, intent, 1) for text in texts]
    learnt = {str(n): f"intent {n}" for n in range(SIZE + 300)}
    precedents = Precedents(Index.empty(32), learnt).updated(Update({}, past))
    return [found.hits for found in library.search(questions, vectors, precedents)]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_large_library_answers_nearly_as_if_it_had_scored_every_article(language):
    found, exact = answers(library(), language), answers(scoring_all(library), language)
    assert found != exact
    assert np.mean([a[0].id == b[0].id for a, b in zip(found, exact, strict=True)]) > 0.95
    moved = [abs(a[0].score - b[0].score) for a, b in zip(found, exact, strict=True)]
    assert np.median(moved) < 0.01
    assert np.percentile(moved, 90) < 0.05


def test_weights_and_similarities_add_up_to_those_of_all_the_documents():
    documents, asked = made_up(SIZE, 1), made_up(20, 2)
    index, exact = large(*documents), similarities(scoring_all(large, *documents), *asked)
    rows = index.scored(index.queries(*asked), lambda row: np.array([row]))
    for row, (positions, scores, weights) in enumerate(rows):
        assert len(positions) < SIZE / 10
        assert row in positions[weights == 1]
        assert weights.sum() == pytest.approx(SIZE)
        assert scores @ weights / SIZE == pytest.approx(exact[row].mean(), abs=0.01)


def test_an_intent_or_a_precedent_raises_an_article_that_is_on_no_shortlist():
    texts, vectors = made_up(50, 2)
    articles = library()
    unaided = [hit.id for hit in answers(articles)[0]]
    for article in ("33", "300", f"{SIZE + 297}"):  # in the large, the Chinese and the recent part
        past = [IndexEntry(PastTicket(id="p", body="-", articles=article), texts[:1], vectors[:1])]
        intent = Intent(label=f"intent {article}", confidence=1)
        assert article not in unaided
        assert answers(articles, past=past)[0][0].id == article
        assert answers(articles, intent=intent)[0][0].id == article
