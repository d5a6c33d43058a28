"""Embeds the searchable texts of documents, and caches the vectors."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from deskhand.contracts.documents import Document
from deskhand.contracts.ids import derive_id
from deskhand.features.search.passages import searchable_texts
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.embeddings.vectors import Vectors
from deskhand.infra.store.documents import CachedVectors, Collection


class IndexEntry[D: Document](NamedTuple):
    """A document with a vector for each of its searchable texts."""

    document: D
    texts: Sequence[str]
    vectors: Vectors


def by_age(document_id: str) -> tuple[int, str]:
    """Return a key that sorts by age.

    Past tickets have no dates, so the highest id is the latest.
    """
    return len(document_id), document_id


async def embed_documents[D: Document](
    collection: Collection[D], embedder: Embedder, documents: Sequence[D]
) -> AsyncIterator[IndexEntry[D]]:
    """Yield an index entry for each document.

    Vectors are stored as they are made, for the other agents, replicas and later starts.
    """
    for chunk in batched(documents, 128, strict=False):
        cached = await collection.cached_vectors([document.id for document in chunk])
        entries, made = await asyncio.to_thread(_embed_missing, embedder, chunk, cached)
        if made:
            await collection.cache_vectors(made)
        for entry in entries:
            yield entry


def _embed_missing[D: Document](
    embedder: Embedder, documents: Sequence[D], cached: dict[str, CachedVectors]
) -> tuple[list[IndexEntry[D]], dict[str, CachedVectors]]:
    texts = {document.id: searchable_texts(document) for document in documents}
    digests = {key: derive_id(embedder.identity, *parts) for key, parts in texts.items()}
    missing = [key for key in texts if key not in cached or cached[key].digest != digests[key]]
    rows = iter(embedder.embed([text for key in missing for text in texts[key]]).astype("<f2"))
    made = {
        key: CachedVectors(digests[key], b"".join(next(rows).tobytes() for _ in texts[key]))
        for key in missing
    }
    stored = cached | made
    entries = [
        IndexEntry(document, texts[document.id], _unpack(stored[document.id], embedder.dimensions))
        for document in documents
    ]
    return entries, made


def _unpack(cached: CachedVectors, dimensions: int) -> Vectors:
    return np.frombuffer(cached.matrix, "<f2").reshape(-1, dimensions).astype(np.float32)
