"""Parses an article's Markdown, and renders the parts that a reply quotes."""
