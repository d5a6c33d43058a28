"""Writes the generated pages into docs/."""

from docgen.pages import DOCS, generate

for name, text in generate().items():
    (DOCS / name).write_text(text, "utf-8")
