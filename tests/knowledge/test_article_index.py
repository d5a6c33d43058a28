import pytest

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.facts import Intent
from deskhand.features.search.index import Index
from deskhand_knowledge.article_index import ArticleIndex, ArticleQuery
from deskhand_knowledge.precedents import Precedents, is_precedent
from tests.features.search.updates import update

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
    def search(text, intent=None, articles=ARTICLES, past=()):
        empty = Index.empty(embedder.dimensions)
        tickets = [PastTicket(id=n, **fields) for n, fields in enumerate(past)]
        library = ArticleIndex(empty).updated(update(embedder, articles))
        precedents = Precedents(empty).updated(update(embedder, tickets, is_precedent))
        question = ArticleQuery(text, None, intent, 1)
        return library.search([question], embedder.embed([text]), precedents)[0]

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


def test_a_likely_title_does_not_make_up_for_a_doubtful_intent(search):
    doubtful, past = (
        Intent(label="refund", confidence=0.3),
        [{"body": "Pay me", "intent": "refund"}],
    )
    assert search("How long does a refund take?").confidence > 0.9
    assert search("How long does a refund take?", doubtful, past=past).confidence < 0.5


def test_none_of_these_counts_only_against_articles_whose_intent_has_examples(search):
    text, unknown = "How long does a refund take?", Intent(label=None, confidence=0.9)
    assert search(text, unknown, past=[{"body": "Hi", "intent": "other"}]).confidence > 0.9
    assert search(text, unknown, past=[{"body": "Pay me", "intent": "refund"}]).candidate is None


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("There is a puddle on my floor", "I found a puddle on the floor"),
        ("地上有一滩水", "地上都是水"),
    ],
)
def test_the_article_that_settled_a_similar_ticket_is_raised(search, before, now):
    settled = {"body": before, "articles": ["e18", "since-deleted"]}
    assert search(now).candidate is None
    assert search(now, past=[settled]).hits[0].id == "e18"
    assert search(now, past=[settled | {"held": False}]).candidate is None


def test_a_similar_ticket_that_no_article_settled_lowers_the_confidence(search):
    text, past = "Can a refund go to my aunt?", {"body": "Can my aunt get the refund?"}
    assert search(text, past=[past]).confidence > 0.8
    assert search(text, past=[past | {"out_of_scope": True}]).confidence < 0.4


def test_a_standard_answer_is_not_counted_again_as_a_precedent(search):
    past, intent = {"body": "Any news?", "intent": "refund"}, Intent(label="refund", confidence=0.6)
    assert search("Any news?", intent, past=[past | {"articles": "refund"}]) == search(
        "Any news?", intent, past=[past]
    )


def test_no_search_intent_or_precedent_leads_to_an_internal_article(search):
    text = "What is the staff discount code?"
    code = Article(id="code", title=text, body="STAFF50", intents="discount", audience="internal")
    past = [{"body": text, "articles": "code"}]
    found = search(text, Intent(label="discount", confidence=1), [*ARTICLES, code], past)
    assert "STAFF50" not in found.model_dump_json()
    assert {hit.id for hit in found.hits} == {article.id for article in ARTICLES}


def test_an_article_that_becomes_internal_leaves_the_library(embedder):
    library = ArticleIndex(Index.empty(embedder.dimensions)).updated(update(embedder, ARTICLES))
    closed = Article(**ARTICLES[0].model_dump() | {"audience": "internal"})
    assert len(library.updated(update(embedder, [closed]))) == len(ARTICLES) - 1
