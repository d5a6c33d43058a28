"""What a feed gives a view, made without a database, and what an index makes of it."""

import numpy as np

from deskhand.features.search.change_feed import Update
from deskhand.features.search.entries import IndexEntry
from deskhand.features.search.passages import searchable_texts


def update(embedder, documents, needs=lambda _: True):
    needed = [(document, searchable_texts(document)) for document in documents if needs(document)]
    return Update(
        {document.id: document for document in documents},
        [IndexEntry(document, texts, embedder.embed(texts)) for document, texts in needed],
    )


def similarities(index, texts, vectors):
    """A row per text and a column per document."""
    rows = index.scored(index.queries(texts, vectors), lambda _: np.arange(len(index.documents)))
    return np.array([row.similarities for row in rows])
