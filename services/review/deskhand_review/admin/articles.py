"""The pages where anyone who is signed in lists, searches, edits and deletes articles."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from pydantic import ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.documents import Article
from deskhand.contracts.text import Label, OptionalLine
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.features.tickets import TicketService, UnknownTicket
from deskhand.infra.store import Database
from deskhand.infra.store.articles import Articles, EditedMeanwhile, version
from deskhand_review.admin.article_form import ArticleForm
from deskhand_review.web.access import SignedIn
from deskhand_review.web.errors import PageError
from deskhand_review.web.page import ROOT, Page
from deskhand_review.web.translation import N_

ARTICLES = f"{ROOT}/articles"
PAGE_SIZE = 25
MAX_WORDS = 8
UNKNOWN = N_("There is no article with this id.")

Skip = Annotated[int, Query(ge=0, le=10**9)]
Sources = Annotated[tuple[str, ...], Query(max_length=5)]


def article_routes(database: Database, ticket_service: TicketService) -> APIRouter:
    router = APIRouter(prefix="/articles")
    pages = _ArticlePages(database, ticket_service)
    router.get("")(pages.list_articles)
    router.get("/new")(pages.new_article)
    router.get("/edit")(pages.edit_article)
    router.post("/new")(pages.save_article)
    router.post("/edit")(pages.save_article)
    router.post("/delete")(pages.delete_article)
    return router


class _ArticlePages:
    """The articles' route handlers.

    An id travels in the query, as it may hold slashes or be "new".
    """

    def __init__(self, database: Database, ticket_service: TicketService) -> None:
        self._ticket_service = ticket_service
        self._articles = Articles(database)
        self._editor = DocumentEditor(database)

    async def list_articles(
        self, page: SignedIn, q: OptionalLine = None, skip: Skip = 0
    ) -> Response:
        words = (q or "").split()[:MAX_WORDS]
        found, total = await self._articles.find(words, skip=skip, limit=PAGE_SIZE)
        following = skip + PAGE_SIZE if skip + PAGE_SIZE < total else None
        return page.render(
            "admin/articles", articles=found, total=total, q=q or "", following=following
        )

    async def new_article(self, page: SignedIn, ticket: Sources = ()) -> Response:
        """Show the editor, prefilled from one ticket or from the tickets of a gap."""
        sources = []
        for ticket_id in ticket:
            with suppress(UnknownTicket):  # erased since the link was made
                sources.append(await self._ticket_service.lookup.ticket(ticket_id))
        if ticket and not sources:
            raise UnknownTicket
        return page.render("admin/article", form=ArticleForm.answering(sources), sources=sources)

    async def edit_article(self, page: SignedIn, id: Label) -> Response:
        if not (article := await self._articles.get(id)):
            raise PageError(404, UNKNOWN)
        return page.render("admin/article", form=ArticleForm.of(article))

    async def save_article(self, page: SignedIn, form: Annotated[ArticleForm, Form()]) -> Response:
        """Save the article. After a refusal, the page keeps what was typed."""
        try:
            await self._editor.replace(form.article(), seen=form.seen, by=page.name)
        except ValidationError as error:
            text = describe_errors(error.errors())
            return page.render("admin/article", status=422, error=text, form=form)
        except EditedMeanwhile as conflict:
            return _conflict(page, form, conflict)
        return page.redirect(ARTICLES, notice=page.gettext("The article is saved."))

    async def delete_article(self, page: SignedIn, id: Annotated[Label, Form()]) -> Response:
        if not await self._editor.delete(Article, id, by=page.name):
            raise PageError(404, UNKNOWN)
        return page.redirect(ARTICLES, notice=page.gettext("The article is deleted."))


def _conflict(page: Page, form: ArticleForm, conflict: EditedMeanwhile) -> Response:
    """Show the editor again, with the change that someone else has made.

    Saving again replaces that change, but leaves the article internal if it made it so. A new
    article never replaces another.
    """
    if not form.seen:
        error = page.gettext("Another article has this id. Give yours a different one.")
    elif conflict.stored:
        error = page.gettext("Someone has changed this article. Saving again replaces their text.")
    else:
        error = page.gettext("Someone has deleted this article. Saving again brings it back.")
    if form.seen:
        form.seen = version(conflict.stored)
        if conflict.stored and not conflict.stored.is_public:
            form.audience = conflict.stored.audience
    return page.render("admin/article", status=409, error=error, form=form, theirs=conflict.stored)
