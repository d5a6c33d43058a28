"""Configures markdown-it for help articles, many of which are plain text or a wiki's export."""

import re
import unicodedata
from typing import override

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph, reference
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.container import container_plugin

MAX_DEPTH = 40
"""What is nested more deeply is read as text. markdown-it itself would drop it."""

_COMPARISON = re.compile(r">=? ?[$€£¥]?\d++(?![.)、]\s)")
_ADDRESS = re.compile(r"\]:\s*(?:$|<|[!-~]*(?:[/#@]|\.\w))")
_PATH = re.compile(r"\b[A-Za-z]:\\|%\\|\\[^\W_]")
_SENTENCE_ENDS = tuple(".!?。！？")


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _literal_paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep as text what is nested too deeply, and "> 5 kg", which is no quotation."""
    literal = state.level >= MAX_DEPTH or _COMPARISON.match(_line(state, start))
    return bool(literal) and paragraph(state, start, end, silent)


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Require an address, or "[Warning]: Hot" would vanish as a definition."""
    line = _line(state, start)
    defines = line.startswith("[") and not line.startswith("[^") and _ADDRESS.search(line[:1000])
    return bool(defines) and reference(state, start, end, silent)


def _after_list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """End a list at a new sentence that is not indented, unless more steps follow at once."""
    return (
        silent
        and state.sCount[start] == 0 < state.blkIndent
        and _line(state, start - 1).rstrip().endswith(_SENTENCE_ENDS)
        and not (start + 1 < end and _line(state, start + 1)[:1].isdigit())
    )


def _loose_row(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a row of a wiki's table, or of a Markdown table that lacks its header."""
    line = _line(state, start)
    heads_columns = line.startswith("!") and state.tokens and state.tokens[-1].type == "row"
    if state.is_code_block(start) or not (line.startswith(("|", "{|")) or heads_columns):
        return False
    if not silent:
        token = state.push("row", "", 0)
        token.content, token.map = line, [start, start + 1]
        state.line = start + 1
    return True


def _flush_text(state: StateInline, silent: bool) -> bool:
    """Keep the parser's buffer short. It is copied at each mark, and a PDF may be one paragraph."""
    if not silent and len(state.pending) > 1_000:
        state.pushPending()
    return False


def _path_separator(state: StateInline, silent: bool) -> bool:
    r"""Keep the backslashes of `\\server\share` and `C:\Temp\*.tmp`, which escape nothing."""
    at = state.pos
    if state.src[at] != "\\":
        return False
    before = state.src[max(0, at - 100) : at].rpartition("\n")[2]
    if not _PATH.search(before + state.src[at : at + 3]):
        return False
    if not silent:
        state.pending += "\\"
    state.pos += 1
    return True


def _bold_beside_punctuation(state: StateInline, silent: bool) -> bool:
    """Read `**注意：**请` and `**Note:**Do` as bold. CommonMark wants a space after them."""
    at = state.pos
    if silent or not state.src.startswith("**", at):
        return False
    before, after = state.src[at - 1 : at] or " ", state.src[at + 2 : at + 3] or " "
    is_wide = any(unicodedata.east_asian_width(side) in "WF" for side in (before, after))
    if "*" in (before, after) or not (is_wide or before == ":"):
        return False
    for _ in range(2):
        state.push("text", "", 0).content = "*"
        state.delimiters.append(
            Delimiter(
                marker=ord("*"),
                length=2,
                token=len(state.tokens) - 1,
                end=-1,
                open=not after.isspace(),
                close=not before.isspace(),
            )
        )
    state.pos += 2
    return True


class _Parser(MarkdownIt):
    @override
    def validateLink(self, url: str) -> bool:
        """Accept `data:` pictures too, since nothing is rendered as HTML."""
        return True


def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "maxNesting": MAX_DEPTH + 10})
    parser.enable(["table", "strikethrough"])
    parser.disable("newline")  # lines keep their breaks and indentation
    parser.use(admon_plugin).use(container_plugin, "callout", validate=lambda *_: True)
    blocks, inlines = parser.block.ruler, parser.inline.ruler
    blocks.after("code", "literal_paragraph", _literal_paragraph)
    blocks.at("reference", _link_definition)
    blocks.before("lheading", "loose_row", _loose_row, {"alt": ["paragraph"]})
    blocks.before("paragraph", "after_list", _after_list, {"alt": ["paragraph"]})
    inlines.before("text", "flush_text", _flush_text)
    inlines.before("escape", "path_separator", _path_separator)
    inlines.before("emphasis", "bold_beside_punctuation", _bold_beside_punctuation)
    parser.parse("Compiles the *rules*, which is not safe in several threads at once.")
    return parser


PARSER = _parser()
