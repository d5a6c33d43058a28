"""The main content of an HTML page, as Markdown."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

MAX_ELEMENTS = 30_000

_FURNITURE = (
    "title, script, style, noscript, template, iframe, svg, img, nav, select, dialog, "
    "[role=navigation], [role=search], [role=banner], [role=contentinfo], [role=complementary], "
    ".breadcrumb, .breadcrumbs, a.headerlink"
)
_AROUND_CONTENT = "header, footer, aside, #header, #footer, #sidebar, #nav, #menu, .navbar"


class Content(NamedTuple):
    markdown: str
    title: str | None
    url: str | None


def main_content(html: str) -> Content:
    """Headings, lists, tables and links are kept. Links are resolved against the canonical URL.

    Raises ValueError for a page that is too large or too deep to convert.
    """
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "lxml")
    if len(page.find_all()) > MAX_ELEMENTS:
        raise ValueError(f"it has more than the limit of {MAX_ELEMENTS:,} elements. Split it")
    title = page.title.get_text(strip=True) if page.title else None
    canonical = page.select_one("link[rel=canonical][href^=http]")
    url = str(canonical["href"]) if canonical else None
    for element in page.select(_FURNITURE):
        element.extract()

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
    for link in content.select("a[href]") if url else ():
        with suppress(ValueError):
            link["href"] = urljoin(url or "", str(link["href"]))

    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    try:
        return Content(converter.convert_soup(content).strip(), title, url)
    except RecursionError:
        raise ValueError("its elements are nested too deeply") from None
