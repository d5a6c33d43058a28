"""Reads a message in HTML as its reader sees it."""

import re
from itertools import islice

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from deskhand.language.mail.body import MailText

MAX_TAGS = 4_000
"""The libraries' time grows faster than their input."""

_CONVERTER = MarkdownConverter(
    convert=["blockquote", "br", "div", "p", "li", "ol", "ul", "pre"],
    bullets="-",
    escape_asterisks=False,
    escape_underscores=False,
)


def from_html(html: str) -> MailText:
    """Return the visible text of HTML, with ">" before each quoted line."""
    cut = next(islice(re.finditer("<", html), MAX_TAGS, None), None)
    page = BeautifulSoup(f"<body>{' '.join(html[: cut and cut.start()].split())}", "lxml")
    for unseen in page.find_all(["head", "title", "script", "style", "template"]):
        unseen.extract()
    for block in page.find_all(["tr", "h1", "h2", "h3", "h4", "h5", "h6"]):
        block.name = "div"
    for cell in page.find_all(["td", "th"]):
        cell.name = "span"
        cell.append(" ")
    try:
        text = _CONVERTER.convert_soup(page)
    except RecursionError:
        text = page.get_text(" ")
    lines = (line.replace("\xa0", " ").strip() for line in text.split("\n"))
    return MailText(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip(), whole=cut is None)
