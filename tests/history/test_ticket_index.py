import pytest

from deskhand.contracts.documents import Article, PastTicket
from deskhand.features.search.change_feed import Update
from deskhand.features.search.entries import IndexEntry
from deskhand.features.search.index import Index
from deskhand_history.article_terms import ArticleTerms
from deskhand_history.ticket_index import TicketIndex

OTHERS = [{"body": "Where is my invoice?"}, {"body": "Do you ship to Norway?"}]
SAME = {"body": "The left earbud is silent", "resolution": "Reset the earbuds in their case."}


@pytest.fixture
def search(embedder):
    def search(*rows, text="My left earbud has gone silent"):
        tickets = [PastTicket(id=f"h{n}", **row) for n, row in enumerate(rows)]
        entries = [
            IndexEntry(ticket, [ticket.text], embedder.embed([ticket.text])) for ticket in tickets
        ]
        index = TicketIndex(Index.empty(embedder.dimensions).updated(set(), entries))
        return index.search([text], embedder.embed([text]), ["en"], ArticleTerms())[0]

    return search


def test_a_close_ticket_is_proposed_with_its_resolution(search):
    found = search(SAME, *OTHERS)
    assert (found.hits[0].id, found.candidate.passages[0].text) == ("h0", SAME["resolution"])


def test_a_resolution_is_trusted_by_how_often_it_held(search):
    held, failed = SAME | {"held": True}, SAME | {"held": False}
    assert search(held, held, *OTHERS).confidence > search(held, failed, *OTHERS).confidence


@pytest.mark.parametrize(
    "change",
    [
        {"held": False},
        {"resolution": None},
        {"resolution": "请把耳机放回充电盒重置。"},
        {"articles": "earbuds"},
    ],
)
def test_a_ticket_without_a_usable_resolution_is_listed_but_not_proposed(search, change):
    found = search(SAME | change, *OTHERS)
    assert (found.hits[0].id, found.candidate) == ("h0", None)


def test_an_unrelated_ticket_or_none_at_all_proposes_nothing(search):
    assert search(SAME, *OTHERS, text="Cancel my newsletter").candidate is None
    assert search().hits == ()


def test_a_resolution_is_proposed_without_its_customers_details(search):
    resolution = f"Hi Ann,\n{SAME['resolution']} Your password is sunflower."
    [passage] = search(SAME | {"resolution": resolution}, *OTHERS).candidate.passages
    assert passage.text == f"{SAME['resolution']} [[fill in: details for this customer]]"


def test_a_code_is_offered_only_while_a_public_article_has_it(embedder):
    text, code = SAME["body"], "EARS25"
    ticket = PastTicket(id="1", body=text, resolution=f"Buy a spare one with {code} at any shop.")
    vectors = embedder.embed([text])
    update = Update({"1": ticket}, [IndexEntry(ticket, [text], vectors)])
    index, articles = (
        TicketIndex(Index.empty(embedder.dimensions)).updated(update),
        ArticleTerms(),
    )
    public = Article(id="a", title="Spares", body=f"Use {code}.")
    internal = public.model_copy(update={"audience": "internal"})
    for article in (public, internal, public, None):
        articles = articles.updated(Update({"a": article}, []))
        [found] = index.search([text], vectors, ["en"], articles)
        assert (code in found.candidate.passages[0].text) == (article is public)


def test_a_term_is_offered_only_to_the_customer_who_wrote_it_too(embedder):
    ticket = PastTicket(id="1", body=SAME["body"], resolution="A reset clears QX77-B for good.")
    entry = IndexEntry(ticket, [ticket.text], embedder.embed([ticket.text]))
    index = TicketIndex(Index.empty(embedder.dimensions).updated(set(), [entry]))
    texts = [f"{ticket.body}{more}" for more in (", QX77-B", "", " with qx77-b")]
    found = index.search(texts, embedder.embed(texts), ["en"] * 3, ArticleTerms())
    assert ["QX77-B" in one.candidate.passages[0].text for one in found] == [True, False, True]
