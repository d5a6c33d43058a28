"""Separates what a user added to the demo's documents from what is still the demo's."""

from collections.abc import Set
from functools import cache

from deskhand.contracts.documents import Article, Audience, Case, Document, Order, PastTicket
from deskhand.features.demo.content import demo_documents, is_demo_document
from deskhand.features.demo.lessons import QUOTATION, shingles_of

PASSAGE = 5 * QUOTATION
"""An article with this much of the demo's text, about two sentences, did not get it by chance."""


def is_demo_sample(document: Document) -> bool:
    """Return whether it is the demo's, with at most other labels or dates."""
    match document, demo_documents(type(document)).get(document.id):
        case PastTicket() as ours, PastTicket() as demo:
            return (ours.body, ours.resolution) == (demo.body, demo.resolution)
        case Case() as ours, Case() as demo:
            return ours.body == demo.body
        case Order() as ours, Order() as demo if ours.items == demo.items:
            return True
    return is_demo_document(document)


def has_demo_text(document: Article | PastTicket) -> bool:
    """Return whether a reply that quotes it could quote the demo."""
    is_article = isinstance(document, Article)
    text = document.body if isinstance(document, Article) else document.resolution
    shingles, enough = shingles_of(text or ""), PASSAGE if is_article else QUOTATION
    return bool(shingles) and len(shingles & _demo_shingles()) >= min(enough, len(shingles) / 2)


def without_demo_settings(article: Article) -> Article:
    """Return it without the link and intents that the demo gave to its id."""
    demo = demo_documents(Article).get(article.id)
    if not isinstance(demo, Article):
        return article
    intents = tuple(intent for intent in article.intents if intent not in demo.intents)
    url = None if article.url == demo.url else article.url
    return article.model_copy(update={"url": url, "intents": intents})


def unquotable[D: (Article, PastTicket)](document: D) -> D:
    """Return it with all its text, in a state in which no draft uses that text."""
    change = {"audience": Audience.INTERNAL} if isinstance(document, Article) else {"held": False}
    return document.model_copy(update=change)


@cache
def _demo_shingles() -> Set[bytes]:
    documents = [*demo_documents(Article).values(), *demo_documents(PastTicket).values()]
    texts = [it.body for it in documents if isinstance(it, Article)]
    texts += [it.resolution or "" for it in documents if isinstance(it, PastTicket)]
    return set[bytes]().union(*map(shingles_of, texts))
