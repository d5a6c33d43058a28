"""Reads users' files into documents.

`tables`, `json_rows` and `article_files` turn files into rows. `columns` finds the fields in a row,
and `values`, `dates_and_numbers` and `money` read them. `document_kinds` applies what is particular
to each kind, with `audience`, `orders` and `comments`, and `reader` runs these steps.
The library for a format is imported only when that format is read.
"""

from deskhand.features.importer.reader import BadRows, ImportResult, read_documents
from deskhand.features.importer.rows import BadFile, Options

__all__ = ["BadFile", "BadRows", "ImportResult", "Options", "read_documents"]
