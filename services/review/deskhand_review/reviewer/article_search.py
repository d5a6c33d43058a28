"""Finds articles by their words, for a reviewer who knows better than the draft.

Any word of a question may match, in any inflection. The list of articles filters instead, by every
word as it is typed: that is `store.articles`.
"""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from deskhand.contracts.documents import Article, Audience
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.language.terms import search_terms


class _Indexed(NamedTuple):
    article: Article
    title: str
    """Its terms, each after a space, so that the beginning of one can be looked for."""
    body: frozenset[str]


class ArticleSearch:
    """Searches the articles in memory. After its first use it reads only their changes."""

    def __init__(self, database: Database) -> None:
        self._articles = Collection(database, Article)
        self._indexed: Mapping[str, _Indexed] = {}
        self._revision = 0
        self._reading = asyncio.Lock()

    async def find(self, query: str, audience: Audience, *, limit: int) -> list[Article]:
        """Return the matching articles, the best first.

        A word in the title counts most, even if it is only half typed.
        """
        terms = set(search_terms(query))
        indexed = await self._current()
        return await asyncio.to_thread(lambda: _ranked(indexed, terms, audience)[:limit])

    async def intents(self) -> set[str]:
        """Return the intents that have a standard answer."""
        indexed = await self._current()
        return {intent for entry in indexed.values() for intent in entry.article.intents}

    async def _current(self) -> Mapping[str, _Indexed]:
        async with self._reading:
            revision, changed = await self._articles.changes(since=self._revision)
            if changed:
                self._indexed = await asyncio.to_thread(_updated, self._indexed, changed)
                self._revision = revision
            return self._indexed


def _updated(
    indexed: Mapping[str, _Indexed], changed: Mapping[str, Article | None]
) -> dict[str, _Indexed]:
    kept = {key: entry for key, entry in indexed.items() if key not in changed}
    return kept | {key: _index(article) for key, article in changed.items() if article}


def _index(article: Article) -> _Indexed:
    title = " ".join(("", *search_terms(f"{article.title} {article.id}")))
    return _Indexed(article, title, frozenset(search_terms(article.body)))


def _ranked(indexed: Mapping[str, _Indexed], terms: set[str], audience: Audience) -> list[Article]:
    scored = (
        (sum(3 * (f" {term}" in title) + (term in body) for term in terms), article)
        for article, title, body in indexed.values()
        if article.audience == audience
    )
    found = [(score, article) for score, article in scored if score]
    return [article for _, article in sorted(found, key=lambda pair: (-pair[0], pair[1].title))]
