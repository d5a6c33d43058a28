"""The article editor's form."""

import re
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

from deskhand.contracts.documents import Article, Audience
from deskhand.contracts.enums import Author
from deskhand.contracts.ids import derive_id
from deskhand.contracts.ticket import TicketState, summarise
from deskhand.infra.store.articles import version
from deskhand.language.privacy.masking import mask

ID_LENGTH = 60


class ArticleForm(BaseModel):
    """An article as it stands in the editor, valid or not."""

    id: str = ""
    title: str = ""
    body: str = ""
    url: str = ""
    intents: str = ""
    """One on each line."""
    audience: Audience | None = None
    """None leaves it as it is stored."""
    seen: str = ""
    """The version that the editor began with. Empty for a new article."""

    @classmethod
    def of(cls, article: Article) -> Self:
        return cls(
            id=article.id,
            title=article.title,
            body=article.body,
            url=article.url or "",
            intents="\n".join(article.intents),
            audience=article.audience,
            seen=version(article),
        )

    @classmethod
    def answering(cls, tickets: Sequence[TicketState]) -> Self:
        """Prefill the form with the first ticket's question and the first reviewed reply."""
        if not tickets:
            return cls()
        replies = (
            answer.text
            for ticket in tickets
            for answer in reversed(ticket.answers)
            if answer.author is Author.REVIEWER
        )
        question = tickets[0].subject or tickets[0].messages[0].wording
        return cls(title=summarise(None, mask(question[:1000])), body=mask(next(replies, "")))

    def article(self) -> Article:
        """Return the article.

        Raises ValidationError. With no id, it gets one made from the title.
        """
        slug = "-".join(re.findall(r"\w+", self.title.casefold()))[:ID_LENGTH].rstrip("-")
        article = Article(
            id=self.id.strip() or slug or derive_id(self.title)[:16],
            title=self.title,
            body=self.body.replace("\r\n", "\n"),
            url=self.url,
            intents=tuple(dict.fromkeys(filter(None, map(str.strip, self.intents.splitlines())))),
        )
        return article.model_copy(update={"audience": self.audience} if self.audience else None)
