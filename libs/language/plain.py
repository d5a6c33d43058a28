"""Turns an article's markup into lines that read well in a plain-text message."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urljoin

_PICTURE = r"(?:screen ?shot|image|picture|figure)s?"

# In order. Code spans and fenced blocks are left alone, and so is anything else in angle brackets.
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"!\[[^\]]{0,200}\]\([^)]{0,500}\)", ""),
        (r"\[([^\]]{1,200})\]\(#[^)\s]{0,500}\)", r"\1"),
        (r"\[([^\]]{1,200})\]\((?:mailto:|tel:)?([^)\s]{1,500})\)", r"\1 (\2)"),
        (r"\*\*(\S(?:[^*]{0,200}\S)?)\*\*", r"\1"),
        (r"(?<![!-'*-~])\*(\w(?:[^*]{0,200}[\w.!])?)\*(?![a-z\d*/])", r"\1"),
        (r"<(https?://[^>\s]{1,500})>", r"\1"),
        (r"</?(?:small|span|strong|em|kbd|sub|sup)>", ""),
        (r"<br ?/?>", " "),
        (r"(?<=\w) ,(?= )", ","),  # where an icon was
        # Pointers to parts of the page that the customer does not have in front of them.
        (r" ?\((?:see|as shown)[^)]{0,20}(?:above|below)[^)]{0,20}\)", ""),
        (r"(\bsections?\b[^.:]{0,80}?) (?:above|below)(?=[.:)])", r"\1 in the full article"),
        (r"（[如见][^）]{0,4}(?:图|上文|下文)[^）]{0,4}）", ""),
        (rf"(?:^|(?<=[.!?] ))[^.!?]{{0,40}}(?:following {_PICTURE}|{_PICTURE} below)[.:]$", ""),
    )
]
_CODE_SPAN = re.compile(r"`([^`]+)`")
_MARKER = re.compile(r"^(\s*)(?:[-*+] +(?=\d+\. )|([-*+] +)[;:]*\s*|> ?)")
_ROW = re.compile(r"\s*(?:\{\||\||!(?!\[))")
_CELL_BORDER = re.compile(r"\{?\|+[-}+]?|^!|!!")
_RULE = re.compile(r"\s*\|[ :]*--[ :|-]*")
_LINK_TARGET = re.compile(r"(?<=\]\()[^)\s#][^)\s]{0,500}(?=\))")
_SAYS_SOMETHING = re.compile(r"\w\W*\w|\d")


class Line(NamedTuple):
    text: str
    """Empty between paragraphs."""
    is_row: bool = False


def absolute_links(text: str, url: str | None) -> str:
    """Make Markdown links that are relative to the article's `url` work anywhere."""

    def resolve(link: re.Match[str]) -> str:
        with suppress(ValueError):
            return urljoin(url or "", link[0])
        return link[0]

    return _LINK_TARGET.sub(resolve, text)


def plain_lines(text: str) -> list[Line]:
    lines, columns, in_code = [], list[str](), False
    for line, following in pairwise([*text.splitlines(), ""]):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif in_code or not line.strip():
            lines.append(Line(line.rstrip()))
            columns = []
        elif _RULE.fullmatch(following) and len(_cells(line)) > 2:
            columns = _cells(line)
        elif not _RULE.fullmatch(line):
            is_row = bool(_ROW.match(line))
            tidy = _inline(_row(line, columns) if is_row else _MARKER.sub(_bullet, line))
            if _SAYS_SOMETHING.search(tidy):  # or else it held only a picture or a table's frame
                lines.append(Line(tidy.rstrip(), is_row))
    return lines


def _inline(line: str) -> str:
    parts = _CODE_SPAN.split(line)
    for pattern, replacement in _REWRITES:
        parts[::2] = [pattern.sub(replacement, part) for part in parts[::2]]
    return "".join(parts)


def _bullet(marker: re.Match[str]) -> str:
    return marker[1] + ("- " if marker[2] else "")


def _row(line: str, columns: Sequence[str]) -> str:
    """A row of a Markdown or wiki table, as an item in a list. Wide tables name their columns."""
    if columns:
        first, *cells = _cells(line)
        rest = [f"{name} {cell}" for name, cell in zip(columns[1:], cells, strict=False) if cell]
    else:
        cells = [cell.strip(" :") for cell in _CELL_BORDER.split(line.strip())]
        first, *rest = [cell for cell in cells if cell] or [""]
    return f"- {first}: {', '.join(rest)}" if rest else f"- {first}"


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
