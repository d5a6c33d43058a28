"""The ticket page's dialogs for picking another article or intent."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response

from deskhand.contracts.documents import Article, Audience
from deskhand.contracts.text import Label, OptionalLabel
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets import TicketService
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.language.articles.quotation import PlainArticle
from deskhand.language.reply_templates import TEMPLATES
from deskhand.language.terms import fold
from deskhand_review.queue.listing import QueueListing
from deskhand_review.reviewer.article_search import ArticleSearch
from deskhand_review.web.access import SignedIn
from deskhand_review.web.errors import PageError
from deskhand_review.web.translation import N_

ARTICLES_OFFERED = 8
INTERNAL_ARTICLES_SHOWN = 3
INTENTS_OFFERED = 50

SearchText = Annotated[OptionalLabel, Query()]


def picker_routes(
    database: Database, ticket_service: TicketService, listing: QueueListing
) -> APIRouter:
    router = APIRouter(prefix="/tickets/{ticket_id}")
    search, articles = ArticleSearch(database), Collection(database, Article)

    @router.get("/articles")
    async def offer_articles(page: SignedIn, ticket_id: str, q: SearchText = None) -> Response:
        """Offer public articles to quote, and internal ones to read.

        Before anything is typed, they are those that fit the ticket.
        """
        if q:
            wanted, found = q, await search.find(q, Audience.PUBLIC, limit=ARTICLES_OFFERED)
        else:
            ticket = await ticket_service.lookup.ticket(ticket_id)
            hits = [await articles.get(hit.id) for hit in ticket.context.articles]
            wanted, found = ticket.opening, [it for it in hits if it and it.is_public]
        internal = await search.find(wanted, Audience.INTERNAL, limit=INTERNAL_ARTICLES_SHOWN)
        return page.render("reviewer/ticket/articles", articles=found, internal=internal, q=q)

    @router.get("/intents")
    async def offer_intents(page: SignedIn, q: SearchText = None) -> Response:
        known = {*await listing.intents(), *await search.intents()}
        typed = fold(q or "").replace("_", " ").split()
        found = sorted(label for label in known if all(part in fold(label) for part in typed))
        new = q if q not in known else None
        return page.render("reviewer/ticket/intents", intents=found[:INTENTS_OFFERED], new=new)

    @router.get("/reply")
    async def write_reply(page: SignedIn, ticket_id: str, article: Label) -> dict[str, str]:
        ticket, found = await ticket_service.lookup.ticket(ticket_id), await articles.get(article)
        if found is None:
            raise PageError(404, N_("This article has been deleted."))
        if not found.is_public:
            raise PageError(409, N_("This article is internal, so no reply can quote it."))
        return {"reply": await asyncio.to_thread(reply_from, found, ticket)}

    return router


def reply_from(article: Article, ticket: TicketState) -> str:
    """Quote the part nearest to the question, with all that a draft from it would have."""
    text = PlainArticle.of(article).excerpt_nearest(ticket.inquiry).text
    letter = TEMPLATES.get(ticket.context.language or "", TEMPLATES["en"])
    return letter.of(letter.from_article.format(title=article.title), text, article.url)
