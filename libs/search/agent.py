"""The base of the agents that answer from their own view of a collection."""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from anyio import to_thread

from deskhand.contracts.documents import Document
from deskhand.contracts.payloads import Task
from deskhand.search.embedder import Embedder
from deskhand.search.entries import Entry, embed_documents
from deskhand.shell import Agent, repeat
from deskhand.shell.service import Loop
from deskhand.store.documents import Collection

T = TypeVar("T", bound=Task)
D = TypeVar("D", bound=Document)
View = TypeVar("View")

POLL_SECONDS = 0.5


class LearningAgent(Agent[T], Generic[T, D, View]):
    """Each replica follows the collection's changes, and keeps `view` up to date with them."""

    fit = 0.8  # so that a user's own agent with the same skill is preferred
    learns_from: type[D]
    embedder: Embedder
    view: View

    @property
    def method(self) -> str:
        return f"{self.version} {self.embedder.identity} {self._generation}"

    @abstractmethod
    def blank_view(self) -> View: ...

    @abstractmethod
    def updated_view(self, gone: set[str], entries: Sequence[Entry[D]]) -> View:
        """Runs in a thread while the old view serves, so it must build a new one.

        `gone` has the ids of the deleted documents and of those that `entries` replace.
        """

    async def load(self) -> None:
        self.embedder = await self.runtime.embedder()
        self.view = self.blank_view()
        self._collection = Collection(self.runtime.database, self.learns_from)
        self._revision = self._generation = 0
        self._learning = asyncio.Lock()
        await self.catch_up()

    def loops(self) -> Sequence[Loop]:
        return [*super().loops(), repeat(self.catch_up, every=POLL_SECONDS)]

    async def catch_up(self) -> None:
        """Returns once the agent answers from all that was stored before the call."""
        async with self._learning:
            await self._learn()

    async def _learn(self) -> None:
        revision, changed = await self._collection.changes(since=self._revision)
        if changed:
            generation = await self._collection.generation()
            documents = [document for document in changed.values() if document]
            entries = [e async for e in embed_documents(self._collection, self.embedder, documents)]
            # Fitting can take minutes. Unlike asyncio's, this thread does not hold up a shutdown.
            self.view = await to_thread.run_sync(
                self.updated_view, set(changed), entries, abandon_on_cancel=True
            )
            self._revision, self._generation = revision, generation
