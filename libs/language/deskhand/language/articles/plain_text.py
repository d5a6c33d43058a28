"""Renders an article's Markdown as blocks of text that read well in a plain-text message."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from textwrap import indent
from typing import NamedTuple

from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode
from markdown_it.utils import EnvType

from deskhand.language.articles.components import as_markdown
from deskhand.language.articles.inline import InlineText
from deskhand.language.articles.instructions import (
    ITEM,
    Phrases,
    callout_kind,
    is_lead_in,
)
from deskhand.language.articles.line_unwrapping import unwrapped
from deskhand.language.articles.markdown import PARSER
from deskhand.language.terms import length

LONGEST_HEADING = 200

_CALLOUT_INFO = re.compile(r"\{?([A-Za-z-]*)\}?(.*)", re.DOTALL)
_ALERT = re.compile(r"\[!(\w+)\][-+]? *(.*)\n?")
_STYLE = re.compile(r"^\{: ?(\.[^{}\n]{1,100})\}$", re.MULTILINE)
_HEADING_ID = re.compile(r"\{#[\w-]+\}$")
_CELL_BORDER = re.compile(r"^\{\|.*|\|+[-}+]?|^!|!!")
_LAYOUT = {"tab", "tabs", "details", "code-group", "steps"}


class BlockKind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    LIST = auto()
    ROW = auto()
    CODE = auto()
    CALLOUT = auto()


class Block(NamedTuple):
    """A top-level piece of an article, as plain text."""

    kind: BlockKind
    text: str
    separator: str = "\n\n"
    """What stands between the block before it and this one."""
    level: int = 0
    """Of a heading."""


def plain_blocks(markdown: str, url: str | None, phrases: Phrases) -> list[Block]:
    """Return the top-level blocks. Links and pictures are resolved against `url`."""
    source = as_markdown(markdown.replace("\r\n", "\n").replace("\r", "\n"))
    env: EnvType = {}
    tree = SyntaxTreeNode(PARSER.parse(source, env))
    return _Renderer(source, InlineText(url, phrases, env)).blocks(tree.children)


def size(text: str) -> float:
    """Return the length in words, counting a long run of characters as many."""
    return max(length(text), len(text) / 10)


def joined(blocks: Iterable[Block]) -> str:
    """Return the blocks as one text, with their separators between them."""
    return "".join([part for block in blocks for part in (block.separator, block.text)][1:])


class _Renderer:
    def __init__(self, source: str, inline: InlineText) -> None:
        self._lines, self._inline, self._phrases = source.split("\n"), inline, inline.phrases

    def blocks(self, nodes: Sequence[SyntaxTreeNode]) -> list[Block]:
        found: list[Block] = []
        for node in nodes:
            blocks = [block for block in self._render(node) if block.text.strip()]
            if blocks and found and found[-1].kind is blocks[0].kind is BlockKind.LIST:
                blocks[0] = self._nested_if_indented(node, blocks[0])
            if blocks and found and self._follows_closely(node, blocks[0], found[-1]):
                blocks[0] = blocks[0]._replace(separator="\n")
            found += blocks
        return found

    def _nested_if_indented(self, node: SyntaxTreeNode, block: Block) -> Block:
        if not self._is_under_indented(node):
            return block
        return block._replace(text=indent(block.text, "   "), separator="\n")

    def _is_under_indented(self, node: SyntaxTreeNode) -> bool:
        """Tell a list two spaces under "1.", which its writer nested but CommonMark does not."""
        is_outermost = node.level <= (node.type == "list_item")
        return bool(is_outermost and node.map and self._lines[node.map[0]].startswith("  "))

    def _follows_closely(self, node: SyntaxTreeNode, block: Block, previous: Block) -> bool:
        if previous.kind is BlockKind.CALLOUT or block.kind in (
            BlockKind.CALLOUT,
            BlockKind.HEADING,
        ):
            return False
        if block.kind in (BlockKind.LIST, BlockKind.ROW) and is_lead_in(previous.text):
            return True
        return bool(node.map and self._lines[node.map[0] - 1].strip(" \t>"))

    def _render(self, node: SyntaxTreeNode) -> Iterator[Block]:
        match node.type:
            case "heading":
                yield self._heading(node)
            case "paragraph" if styled := _STYLE.search(node.children[0].content):
                text = _STYLE.sub("", self._paragraph(node)).strip()
                yield from self._callout(
                    callout_kind(styled[1]) or "", [Block(BlockKind.PARAGRAPH, text)]
                )
            case "paragraph":
                yield Block(BlockKind.PARAGRAPH, self._paragraph(node))
            case "bullet_list" | "ordered_list":
                yield Block(BlockKind.LIST, "\n".join(self._items(node)))
            case "fence" | "code_block":
                yield from self._code(node)
            case "table":
                yield from self._table(node)
            case "row":
                cells = map(self._inline.of_text, _CELL_BORDER.split(node.content))
                yield _row([cell for cell in cells if cell.strip("-: ")])._replace(separator="\n")
            case "blockquote":
                yield from self._quotation(node)
            case "admonition" | "container_callout":
                body = [child for child in node.children if child.type != "admonition_title"]
                yield from self._callout(node.info.strip(), self.blocks(body))

    def _heading(self, node: SyntaxTreeNode) -> Block:
        text = _HEADING_ID.sub("", self._inline.of(node.children[0])).strip()
        if len(text) > LONGEST_HEADING or "\n" in text:
            return Block(BlockKind.PARAGRAPH, text)
        return Block(BlockKind.HEADING, text, level=int(node.tag[1]))

    def _code(self, node: SyntaxTreeNode) -> Iterator[Block]:
        """Keep code as it is. A fence marked `{warning}` is a callout of MyST."""
        if node.info.startswith("{") and callout_kind(node.info.partition("}")[0]):
            text = self._inline.of_text(node.content)
            yield from self._callout(node.info, [Block(BlockKind.PARAGRAPH, text)])
        else:
            yield Block(BlockKind.CODE, node.content.strip("\n").rstrip())

    def _paragraph(self, node: SyntaxTreeNode) -> str:
        lines = [
            line.rstrip() if ITEM.match(line) else line.strip()
            for line in unwrapped(self._inline.of(node.children[0])).split("\n")
        ]
        return "\n".join(lines).strip()

    def _items(self, node: SyntaxTreeNode) -> Iterator[str]:
        """Keep the written numbers, unless they are all alike and left to be counted."""
        counted = len({item.info for item in node.children}) == 1
        for position, item in enumerate(node.children):
            blocks = self.blocks(item.children)
            text = joined(blocks)
            if node.type == "ordered_list":
                marker = f"{int(item.info) + (position if counted else 0)}{item.markup} "
                text = text or self._phrases.rest_elsewhere
            elif blocks and blocks[0].kind is BlockKind.LIST:
                marker = ""
            else:  # a wiki's export leaves its own marks of indentation after the bullet
                marker, text = "- ", re.sub(r"^[;:]+(?:\s+|$|(?=[A-Z]))", "", text)
            if self._is_under_indented(item) and not self._is_under_indented(node):
                marker = f"   {marker}"
            if text:
                yield marker + indent(text, " " * len(marker)).removeprefix(" " * len(marker))

    def _table(self, node: SyntaxTreeNode) -> Iterator[Block]:
        """Make each row an item in a list. The cells of a wide table name their columns."""
        head, *rows = [self._cells(row) for part in node.children for row in part.children]
        is_wide = len(head) > 2 and rows
        for position, cells in enumerate(rows if is_wide else [head, *rows]):
            if is_wide:
                names = ["", *head[1:], *[""] * len(cells)]
                cells = [
                    cell and f"{name} {cell}".strip()
                    for name, cell in zip(names, cells, strict=False)
                ]
            yield _row(cells)._replace(separator="\n" if position else "\n\n")

    def _cells(self, row: SyntaxTreeNode) -> list[str]:
        """Include the cells beyond the header's, which the parser leaves out."""
        cells = [self._inline.of_cell(cell.children[0]) for cell in row.children]
        line = self._lines[row.map[0]] if row.map else ""
        written = escapedSplit(line.lstrip(" \t>").removeprefix("|"))
        return cells + [
            self._inline.of_text(cell) for cell in written[len(cells) :] if cell.strip()
        ]

    def _quotation(self, node: SyntaxTreeNode) -> Iterator[Block]:
        blocks = self.blocks(node.children)
        if blocks and (alert := _ALERT.match(blocks[0].text)):
            rest = blocks[0]._replace(text=blocks[0].text[alert.end() :])
            name = alert[1] if callout_kind(alert[1]) else "note"
            yield from self._callout(f"{name} {alert[2]}", [rest, *blocks[1:]][not rest.text :])
        else:
            yield Block(BlockKind.CALLOUT, joined(blocks))

    def _callout(self, info: str, blocks: list[Block]) -> Iterator[Block]:
        """Render a callout.

        `info` is its type and title, such as `note "Windows"` or `tip[Faster]`.
        """
        name, title = _CALLOUT_INFO.findall(info)[0]
        kind = callout_kind(name)
        if not kind and name not in _LAYOUT and '"' not in title:
            title = info
        title = title.lstrip(":： ").strip().removeprefix("title=")
        if title[:1] + title[-1:] in ('""', "[]"):
            title = title[1:-1]
        title = self._inline.of_text(title)
        if not kind:
            yield from [Block(BlockKind.PARAGRAPH, title), *blocks]
            return
        word, text = getattr(self._phrases, kind), joined(blocks)
        if not text or title.casefold() == word.casefold():
            title, text = "", text or title
        template = self._phrases.titled_label if title else self._phrases.label
        label = template.format(kind=word, title=title)
        if blocks and (blocks[0].kind is not BlockKind.PARAGRAPH or ITEM.match(text)):
            label = label.rstrip() + "\n"
        yield Block(BlockKind.CALLOUT, (label + text).rstrip())


def _row(cells: Sequence[str]) -> Block:
    first, *rest = [cell.strip() for cell in cells if cell.strip()] or [""]
    text = f"- {first.rstrip(':：')}: {', '.join(rest)}" if rest else first and f"- {first}"
    return Block(BlockKind.ROW, text)
