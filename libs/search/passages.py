"""Cuts an article into sections, which are quoted, and passages, which are searched."""

import re
from collections.abc import Iterable, Iterator

from deskhand.contracts.documents import Article, Document, PastTicket
from deskhand.contracts.facts import INQUIRY_LIMIT, Passage
from deskhand.language.prose import tidy_markdown
from deskhand.language.terms import length

PASSAGE_WORDS = 100
SECTION_WORDS = 400

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_LINK_LIST = re.compile(
    r"(see also|related (articles|links|topics)|另请参阅|相关(文章|链接))\W?", re.I
)
_SENTENCE = re.compile(r".{1,1000}?(?:[.!?]\s|[。！？；]|$)|.{1,1000}", re.DOTALL)


def sections(article: Article) -> list[Passage]:
    """The text under each Markdown heading, in pieces if it is too long to quote.

    Lists of related articles are left out: they match many questions and answer none.
    """
    found = [
        Passage(heading=heading, text=text)
        for heading, lines in _under_headings(tidy_markdown(article.body))
        if not _LINK_LIST.fullmatch(heading or "")
        for text in _pack(lines, SECTION_WORDS)
    ]
    return found or [Passage(heading=None, text=article.body[:INQUIRY_LIMIT])]


def article_passages(article: Article) -> list[tuple[int, str]]:
    """The texts to search, each under the article's title and with its section's number."""
    return [
        (number, "\n".join(filter(None, (article.title, section.heading, text))))
        for number, section in enumerate(sections(article))
        for text in _pack(section.text.splitlines(keepends=True), PASSAGE_WORDS)
    ]


def searchable_texts(document: Document) -> list[str]:
    if isinstance(document, Article):
        return [text for _, text in article_passages(document)]
    assert isinstance(document, PastTicket)
    return [document.text[:INQUIRY_LIMIT]]


def _under_headings(body: str) -> Iterator[tuple[str | None, list[str]]]:
    heading, lines, in_code = None, list[str](), False
    for line in body.splitlines():
        in_code ^= line.lstrip().startswith("```")
        if not in_code and (match := _HEADING.fullmatch(line)):
            yield heading, lines
            heading, lines = match[1].strip("# \t")[:200] or None, []
        else:
            lines.append(line + "\n")
    yield heading, lines


def _pack(lines: Iterable[str], words: int) -> Iterator[str]:
    """Join lines into texts of about `words`. Only a line that is longer is cut, at a sentence."""
    text, size = "", 0.0
    for line in lines:
        whole = length(line) <= words and len(line) <= 10 * words
        for piece in [line] if whole else _SENTENCE.findall(line):
            weight = max(length(piece), len(piece) / 10)
            if size + weight > words * 1.2:
                yield from filter(None, [text.strip()])
                text, size = "", 0.0
            text, size = text + piece, size + weight
    if text.strip():
        yield text.strip()
