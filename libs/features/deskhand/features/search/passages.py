"""Cuts the parts of an article into passages, which are searched."""

import re
from collections.abc import Iterable, Iterator

from deskhand.contracts.documents import Article, Document, PastTicket
from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.language.articles.plain_text import size
from deskhand.language.articles.quotation import PlainArticle

PASSAGE_WORDS = 100

_SENTENCE = re.compile(r".{1,1000}?(?:[.!?]\s|[。！？；]|$)|.{1,1000}", re.DOTALL)


def article_passages(title: str, article: PlainArticle) -> list[tuple[int, str]]:
    """Return the texts to search, each under the article's title and with its part's number.

    Lists of related articles are left out: they match many questions and answer none.
    """
    note = article.phrases.picture_elsewhere
    found = [
        (part.number, "\n".join(filter(None, (title, part.heading, text))))
        for part in article.parts
        if not part.is_link_list
        for text in _pack(part.text.replace(note, "").splitlines(keepends=True))
    ]
    headings = (part.heading for part in article.parts)
    return found or [(0, "\n".join(filter(None, (title, *headings)))[:INQUIRY_LIMIT])]


def searchable_texts(document: Document) -> list[str]:
    if isinstance(document, Article):
        plain = PlainArticle.of(document)
        return [text for _, text in article_passages(document.title, plain)]
    assert isinstance(document, PastTicket)
    return [document.text[:INQUIRY_LIMIT]]


def _pack(lines: Iterable[str]) -> Iterator[str]:
    """Join lines into texts of about PASSAGE_WORDS. Only a longer line is cut, at a sentence."""
    text, filled = "", 0.0
    for line in lines:
        for piece in [line] if size(line) <= PASSAGE_WORDS else _SENTENCE.findall(line):
            weight = size(piece)
            if filled + weight > PASSAGE_WORDS * 1.2:
                yield from filter(None, [text.strip()])
                text, filled = "", 0.0
            text, filled = text + piece, filled + weight
    if text.strip():
        yield text.strip()
