import pytest

from deskhand.contracts.documents import Article
from deskhand.contracts.facts import Intent
from deskhand.search.entries import Entry
from deskhand.search.index import Index
from deskhand.search.passages import searchable_texts
from deskhand.services.knowledge.library import Library, Question

ARTICLES = [
    Article(id="refund", title="Refunds", body="A refund takes five days.", intents="refund"),
    Article(id="refund-zh", title="退款", body="退款将在五天内到账", intents="refund"),
    Article(id="e17", title="Error E17", body="Clean the filter of the washing machine."),
    Article(id="e18", title="Error E18", body="Clean the hose of the washing machine."),
    Article(
        id="shop",
        title="Visiting the shop",
        body="## Opening hours\nWe open at nine.\n## Parking\nLeave your car behind the building.",
    ),
]


@pytest.fixture
def search(embedder):
    def search(text, intent=None, articles=ARTICLES):
        texts = map(searchable_texts, articles)
        entries = [Entry(a, t, embedder.embed(t)) for a, t in zip(articles, texts, strict=True)]
        library = Library(Index.empty(embedder.dimensions)).updated(set(), entries)
        return library.search([Question(text, None, intent, 1)], embedder.embed([text]))[0]

    return search


@pytest.mark.parametrize(
    ("text", "article"),
    [
        ("When will I get my money back?", "refund"),
        ("the display says e18", "e18"),
        ("退款多久到账", "refund-zh"),
    ],
)
def test_articles_are_found_by_meaning_by_exact_code_and_without_spaces(search, text, article):
    assert search(text).candidate.id == article


def test_the_only_article_is_cited_only_if_it_fits(search):
    assert search("退款多久到账", articles=ARTICLES[1:2]).candidate.id == "refund-zh"
    assert search("Who won the football?", articles=ARTICLES[:1]).candidate is None


def test_the_section_that_answers_is_pointed_out(search):
    candidate = search("Where can I park at the shop?").candidate
    assert candidate.passages[candidate.best].heading == "Parking"


def test_the_best_five_are_listed_even_when_none_can_be_cited(search):
    found = search("Who won the football?")
    assert (len(found.hits), found.candidate) == (5, None)


def test_two_equally_good_articles_lower_the_confidence(search):
    assert search("washing machine error").confidence < search("error E17").confidence - 0.2


@pytest.mark.parametrize(("text", "article"), [("Any news?", "refund"), ("有消息吗", "refund-zh")])
def test_an_intent_picks_its_standard_answer_in_the_tickets_language(search, text, article):
    assert search(text, Intent(label="refund", confidence=0.9)).candidate.id == article


def test_an_exact_match_with_no_intent_beats_the_standard_answer(search):
    found = search(
        "Refund for washing machine error E17 filter", Intent(label="refund", confidence=1)
    )
    assert found.candidate.id == "e17"


def test_no_articles_is_no_error(search):
    assert search("Hello", articles=[]).hits == ()
