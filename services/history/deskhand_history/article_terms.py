"""The terms that the articles have, which tell what in a resolution is public."""

import sys
from collections.abc import Mapping
from typing import NamedTuple

from deskhand.contracts.documents import Article
from deskhand.features.search.change_feed import Update
from deskhand.language.privacy.public_terms import terms_of


class _Terms(NamedTuple):
    is_public: bool
    terms: tuple[str, ...]


class ArticleTerms:
    """The terms of the public and of the internal articles. Immutable."""

    def __init__(self, by_article: Mapping[str, _Terms] | None = None) -> None:
        self._by_article = by_article or {}
        every = self._by_article.values()
        self.public = frozenset[str]().union(*(one.terms for one in every if one.is_public))
        self.internal = frozenset[str]().union(*(one.terms for one in every if not one.is_public))

    def updated(self, update: Update[Article]) -> ArticleTerms:
        kept = {key: terms for key, terms in self._by_article.items() if key not in update.changed}
        return ArticleTerms(kept | {key: _read(new) for key, new in update.changed.items() if new})


def _read(article: Article) -> _Terms:
    terms = terms_of(f"{article.title}\n{article.url or ''}\n{article.body}")
    return _Terms(article.is_public, tuple(map(sys.intern, terms)))
