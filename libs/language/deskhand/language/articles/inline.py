"""Renders the text within a Markdown block, with its links and pictures spelled out."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from markdown_it.utils import EnvType

from deskhand.language.articles.instructions import Phrases
from deskhand.language.articles.markdown import PARSER
from deskhand.language.terms import length

_JOINS_A_WORD = re.compile(r"[A-Za-z\d/\\#*]")
_ICON_FILE = re.compile(r"^$|^data:|\.svg\b|icon|check|tick|cross", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"yes|no|(?:not )?(?:included|available|supported)|[是否有无]|不?(?:支持|包含)", re.IGNORECASE
)
_FILE_NAME = re.compile(r".*\.(?:png|jpe?g|gif|svg|webp)", re.IGNORECASE)


class InlineText(NamedTuple):
    """Renders inline Markdown for one article."""

    url: str | None
    phrases: Phrases
    env: EnvType
    """Holds the article's link definitions."""

    def of(self, node: SyntaxTreeNode) -> str:
        return self._text(node.token.children or () if node.token else ())

    def of_cell(self, node: SyntaxTreeNode) -> str:
        """Return a table cell's text. An icon, such as a tick, is replaced by its description."""
        if [child.type for child in node.children] == ["image"]:
            description, source = node.children[0].content, str(node.children[0].attrs["src"])
            is_icon = _ICON_FILE.search(source) or _YES_OR_NO.fullmatch(description)
            if is_icon and 0 < length(description) <= 3 and not _FILE_NAME.fullmatch(description):
                return description
        return self.of(node)

    def of_text(self, markdown: str) -> str:
        return self._text(PARSER.parseInline(markdown.strip(), self.env)[0].children or ())

    def _text(self, tokens: Sequence[Token]) -> str:
        tokens = [token for token in tokens if token.type != "text" or token.content]
        pieces, opened = list[str](), list[int]()
        for position, token in enumerate(tokens):
            pieces.append("")
            if token.nesting > 0:
                opened.append(position)
            elif token.type == "link_close":
                start = opened.pop()
                pieces[-1] = self._address("".join(pieces[start:]), tokens[start])
            elif token.nesting < 0:
                if _is_literal(tokens, start := opened.pop(), position):
                    pieces[start] = pieces[-1] = token.markup
                elif token.type == "s_close":
                    pieces[start], pieces[-1] = self.phrases.crossed_out.split("{}")
            elif token.type == "image":
                pieces[-1] = self._picture(token)
            else:
                pieces[-1] = "\n" if token.type == "hardbreak" else token.content
        return "".join(pieces)

    def _address(self, label: str, link: Token) -> str:
        """Return what follows a link's label."""
        address = self._absolute(str(link.attrs["href"]))
        address = address.removeprefix("mailto:").removeprefix("tel:")
        if not address or address.startswith(("#", "data:", "javascript:")):
            return ""
        return "" if unquote(address) == unquote(label) else f" ({address})"

    def _picture(self, image: Token) -> str:
        description = " ".join(self._text(image.children or ()).split())
        if not description or _FILE_NAME.fullmatch(description):
            description = str(image.attrs.get("title", ""))
        source = str(image.attrs["src"])
        address = source and self._absolute(source)
        if address.startswith(("http://", "https://")):
            return self.phrases.picture.format(", ".join(filter(None, (description, address))))
        if description:
            return self.phrases.described_picture_elsewhere.format(description)
        return self.phrases.picture_elsewhere

    def _absolute(self, address: str) -> str:
        try:
            return address if urlsplit(address).scheme else urljoin(self.url or "", address)
        except ValueError:
            return address


def _is_literal(tokens: Sequence[Token], start: int, end: int) -> bool:
    """Tell the marks of `a*b*c`, `*.*`, `*#06#*` and `__init__` from emphasis."""
    mark, first = tokens[start].markup, tokens[start + 1]
    if mark == "__":
        return end == start + 2 and first.content.isidentifier() and first.content.islower()
    before = tokens[start - 1].content[-1:] if start else ""
    after = tokens[end + 1].content[:1] if end + 1 < len(tokens) else ""
    joins = [bool(_JOINS_A_WORD.match(side)) for side in (before, after)]
    if mark == "~~":  # 3~~5 days
        return before.isdigit() and first.content[:1].isdigit()
    if mark == "**":
        return all(joins)
    return any(joins) or (first.type == "text" and first.content[:1] in "./\\#")
