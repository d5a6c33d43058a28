"""Reads the manual's pages."""

from markdown_it import MarkdownIt

from docgen.pages import DOCS

ROOT = DOCS.parent


def code_blocks(path):
    """Return the language and the text of each fenced block."""
    tokens = MarkdownIt().parse(path.read_text("utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]
