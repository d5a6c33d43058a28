"""Queries for browsing and editing articles."""

from collections.abc import Sequence
from itertools import batched

from sqlalchemy import func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Article, Audience
from deskhand.contracts.ids import derive_id
from deskhand.infra.store.database import Database
from deskhand.infra.store.documents import BATCH_SIZE, Collection, next_revision
from deskhand.infra.store.tables.content import documents


class EditedMeanwhile(Exception):
    """The stored article is not the one that the editor saw. Nothing was written."""

    def __init__(self, stored: Article | None) -> None:
        self.stored = stored


def version(article: Article | None) -> str:
    """Return a digest that changes whenever the article does, or "" if there is none."""
    return derive_id(article.model_dump_json()) if article else ""


class Articles(Collection[Article]):
    """The collection of articles, with word search and a check for concurrent edits."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, Article)

    async def find(
        self, words: Sequence[str], *, skip: int = 0, limit: int
    ) -> tuple[list[Article], int]:
        """Return a page of the articles that have all the words, and how many do.

        Matches in the title come first, and then those that were changed last.
        """
        content = self._database.as_json(documents.c.content)
        title, body, intents = (content[name].as_string() for name in ("title", "body", "intents"))
        internal = func.nullif(content["audience"].as_string(), Audience.PUBLIC.value)
        fields = (documents.c.id, title, body, intents, internal)
        has_all = [or_(*(f.icontains(word, autoescape=True) for f in fields)) for word in words]
        best_first = [title.icontains(word, autoescape=True).desc() for word in words]
        query = (
            select(documents.c.content)
            .where(self._live, *has_all)
            .order_by(*best_first, documents.c.revision.desc(), documents.c.id)
        )
        async with self._database.read() as connection:
            texts = await connection.scalars(query.offset(skip).limit(limit))
            total = await connection.scalar(select(func.count()).where(self._live, *has_all))
        return [Article.model_validate_json(text) for text in texts], total or 0

    async def among(self, ids: Sequence[str]) -> list[Article]:
        """Return the stored articles that have these ids."""
        async with self._database.read() as connection:
            batches = batched(ids, BATCH_SIZE, strict=False)
            return [it for batch in batches for it in await self.read(connection, batch)]

    async def lock_for(self, connection: AsyncConnection, article: Article, *, seen: str) -> None:
        """Keep other writers out until the commit, so that `article` can be written.

        Raises EditedMeanwhile unless `seen` is the `version` of what has its id.
        """
        await next_revision(self._database, connection, Article.collection)
        query = select(documents.c.content).where(self._live, documents.c.id == article.id)
        text = await connection.scalar(query)
        stored = Article.model_validate_json(text) if text else None
        if stored != article and version(stored) != seen:
            raise EditedMeanwhile(stored)
