"""Converts the main content of an HTML page to Markdown."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urljoin

from deskhand.language.articles.html_tables import MAX_ELEMENTS, TOO_MANY, flatten_tables
from deskhand.language.articles.instructions import callout_kind

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_BOILERPLATE = (
    "title, script, style, noscript, template, iframe, svg, nav, select, dialog, "
    "[role=navigation], [role=search], [role=banner], [role=contentinfo], [role=complementary], "
    ".breadcrumb, .breadcrumbs, a.headerlink"
)
_AROUND_CONTENT = "header, footer, aside, #header, #footer, #sidebar, #nav, #menu, .navbar"
_DECORATION = "img[role=presentation], img[aria-hidden=true], img[width='1'], img[width='0']"
_CALLOUT_CLASS = re.compile(
    r"admonition|callout"
    r"|(?:^| )(?:markdown-)?(?:alert|warning|caution|danger|note|tip)(?:-box)?(?: |$)"
)
_CALLOUT_TITLE = ".admonition-title, .markdown-alert-title, .callout-title"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Content(NamedTuple):
    """A page's main content as Markdown, with its metadata."""

    markdown: str
    title: str | None
    url: str | None
    meta: dict[str, str]
    """The content of the meta elements by name, with commas between those of one name."""


def main_content(html: str, *, pictures: bool = False) -> Content:
    """Return the page's content with its headings, lists, tables, callouts and absolute links.

    Only an article should keep its `pictures`: those in a ticket are a customer's own.
    Raises ValueError for a page that is too large or too deep to convert.
    """
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "lxml")
    if len(page.find_all()) > MAX_ELEMENTS:
        raise ValueError(TOO_MANY)
    title = page.title.get_text(strip=True) if page.title else None
    canonical = page.select_one("link[rel=canonical][href^=http]")
    url = str(canonical["href"]) if canonical else None
    meta = _meta(page)
    for element in page.select(f"{_BOILERPLATE}, {_DECORATION if pictures else 'img'}"):
        element.extract()
    _mark_callouts(page)

    content = page.select_one("main, [role=main]") or page
    articles = content.select("article")
    if len(articles) == 1 and 2 * len(articles[0].get_text()) > len(content.get_text()):
        content = articles[0]
    heading = content.select_one("h1")
    if content is page:
        for element in page.select(_AROUND_CONTENT):
            if not element.find_parent("article"):
                element.extract()
    if heading := content.select_one("h1") or heading:
        title = " ".join(heading.get_text().split())
    _simplify(content, url)
    flatten_tables(content)

    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        keep_inline_images_in=["td", "th", "p", "a", "span"],
        wrap=True,
        wrap_width=None,
    )
    try:
        return Content(converter.convert_soup(content).strip(), title, url, meta)
    except RecursionError:
        raise ValueError("its elements are nested too deeply") from None


def _meta(page: Tag) -> dict[str, str]:
    found: dict[str, dict[str, None]] = {}
    for element in page.select("meta"):
        if name := element.get("name") or element.get("property") or element.get("itemprop"):
            content = element.get("content", element.get("value", "true"))
            found.setdefault(str(name), {})[str(content)] = None
    return {name: ", ".join(contents) for name, contents in found.items()}


def _mark_callouts(page: BeautifulSoup) -> None:
    """Turn a box whose class makes it a warning or a note into `> [!WARNING]` or its like."""
    for box in page.select("div[class], aside[class], p[class], blockquote[class]"):
        classes = " ".join(box.get_attribute_list("class"))
        kind = callout_kind(classes) if _CALLOUT_CLASS.search(classes) else None
        if not kind or box.find_parent(["blockquote", "td", "th"]) or box.find(["h1", "h2"]):
            continue
        title = box.select_one(_CALLOUT_TITLE)
        label = f"[!{kind.upper()}] {title.extract().get_text(strip=True) if title else ''}"
        if box.get_text(strip=True) or title:
            box.name = "blockquote"
            box.insert(0, page.new_tag("p", string=label))


def _simplify(content: Tag, url: str | None) -> None:
    """Rewrite what would be misread as Markdown."""
    for link in content.select("a[href]"):
        link.attrs.pop("title", None)
        with suppress(ValueError):
            link["href"] = urljoin(url or "", str(link["href"]))
    for picture in content.select("img"):
        source = str(picture.get("data-src") or picture.get("src") or "")
        with suppress(ValueError):
            source = "" if source.startswith("data:") else source and urljoin(url or "", source)
        description = " ".join(str(picture.get("alt") or picture.get("title") or "").split())
        picture.attrs = {"src": source.replace(" ", "%20"), "alt": re.sub(r"[][]", "", description)}
    for raised in content.select("sup"):  # or £9 with a footnote would be £91
        raised.string = raised.get_text().translate(_RAISED)
    for summary in content.select("summary"):
        summary.name = "div"
