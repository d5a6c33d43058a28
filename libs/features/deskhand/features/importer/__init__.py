"""Reads users' files into documents.

`tables`, `json_rows` and `pages` turn files into rows. `columns` finds the fields in a row,
`values` and `notation` read them, `audience`, `orders` and `comments` apply what is particular to
each kind, and `reading` runs these steps.
The library for a format is imported only when that format is read.
"""

from deskhand.features.importer.reader import BadRows, ImportResult, read_documents
from deskhand.features.importer.rows import BadFile, Options

__all__ = ["BadFile", "BadRows", "ImportResult", "Options", "read_documents"]
