"""Keeps a view of a collection up to date with its changes."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from anyio import to_thread

from deskhand.contracts.documents import Document
from deskhand.features.search.entries import IndexEntry, embed_documents
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.store.documents import Collection


class Update[D: Document](NamedTuple):
    """The documents that changed since a view was built."""

    changed: Mapping[str, D | None]
    """By id. None was deleted."""
    entries: Sequence[IndexEntry[D]]
    """Those of `changed` that the view needs vectors for."""


class ChangeFeed[D: Document, View]:
    """Maintains a view of a collection.

    `view` is replaced and never changed, so it may be read at any time, from any thread.
    """

    def __init__(
        self,
        collection: Collection[D],
        embedder: Embedder,
        view: View,
        learn: Callable[[View, Update[D]], View],
        needs: Callable[[D], bool],
    ) -> None:
        self._collection, self._embedder = collection, embedder
        self._learn, self._needs = learn, needs
        self._writing = asyncio.Lock()
        self.revision = 0
        self.generation = 0
        self.view = view
        self.outdated: Mapping[str, int] = {}
        """The ids that have changed since `view`, which must not be quoted from it, each with a
        revision that has the change. Like `view`, it is replaced and never changed."""

    async def catch_up(self) -> None:
        """Bring `view` up to all that was stored before the call. A failure loses nothing."""
        async with self._writing:
            revision, changed = await self._collection.changes(since=self.revision)
            if not changed:
                return
            if (generation := await self._collection.generation()) != self.generation:
                # It may have begun after the first look.
                revision, later = await self._collection.changes(since=revision)
                changed = {**changed, **later}
            self._mark(dict.fromkeys(changed, revision))
            needed = [
                document for document in changed.values() if document and self._needs(document)
            ]
            deleted = {key: None for key, document in changed.items() if document is None}
            if deleted and needed:  # they do not wait for the embeddings, which may never come
                self.view = await in_thread(lambda: self._learn(self.view, Update(deleted, [])))
            entries = [e async for e in embed_documents(self._collection, self._embedder, needed)]
            self.view = await in_thread(lambda: self._learn(self.view, Update(changed, entries)))
            self.revision, self.generation = revision, generation
            self._mark({})

    async def watch(self) -> None:
        """Add to `outdated` what changes while `catch_up` is busy, or is failing."""
        if self.outdated:
            since = max(self.outdated.values())
            if changes := await self._collection.changed(since=since):
                self._mark(changes)

    def _mark(self, changes: Mapping[str, int]) -> None:
        marked = sorted([*self.outdated.items(), *changes.items()], key=itemgetter(1))
        self.outdated = {key: revision for key, revision in marked if revision > self.revision}

    async def revise(self, change: Callable[[View], View]) -> None:
        """Replace the view between two updates."""
        async with self._writing:
            self.view = await in_thread(lambda: change(self.view))


async def in_thread[View](work: Callable[[], View]) -> View:
    """Run long work in a thread that, unlike asyncio's, does not hold up a shutdown."""
    return await to_thread.run_sync(work, abandon_on_cancel=True)
