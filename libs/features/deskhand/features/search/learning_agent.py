"""The base of the agents that answer from their own views of collections."""

import asyncio
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Container, Sequence
from functools import partial
from typing import Any, override

import structlog

from deskhand.contracts.documents import Article, Document, PastTicket
from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.payloads import ArticlesFound, Evidence, Failed, SimilarFound, Task
from deskhand.features.search.change_feed import ChangeFeed, Update
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.embeddings.remote_model import EndpointDown, EndpointFailed
from deskhand.infra.store.documents import Collection
from deskhand.shell import Agent, Job, repeat
from deskhand.shell.jobs import Outcome
from deskhand.shell.service import Loop

POLL_SECONDS = 0.5
OUTAGE_PAUSE_SECONDS = 3
_FOUND_IN: dict[type[Document], type[Evidence]] = {Article: ArticlesFound, PastTicket: SimilarFound}

log = structlog.get_logger()


class LearningAgent[T: Task](Agent[T]):
    """An agent that answers from in-memory views.

    Each replica follows the collections' changes by itself.
    """

    fit = 0.8  # so that a user's own agent with the same skill is preferred
    embedder: Embedder

    @property
    @override
    def method(self) -> str:
        generations = (str(feed.generation) for feed in self._feeds)
        return " ".join([self.version, self.embedder.identity, *generations])

    @abstractmethod
    def subscribe(self) -> None:
        """Call `follow` for each collection. The embedder is loaded by now."""

    @abstractmethod
    async def answer(self, jobs: Sequence[Job[T]]) -> Sequence[Outcome]:
        """Answer the jobs as `execute` does, from the current views."""

    def follow[D: Document, View](
        self,
        kind: type[D],
        blank: View,
        learn: Callable[[View, Update[D]], View],
        needs: Callable[[D], bool] = lambda _: True,
    ) -> ChangeFeed[D, View]:
        """Return a feed that keeps a view of the collection up to date.

        `learn` runs in a thread while the old view serves, so it must build a new one.
        """
        feed = ChangeFeed(
            Collection(self.runtime.database, kind), self.embedder, blank, learn, needs
        )
        self._feeds.append(feed)
        if kind in _FOUND_IN:
            self._quoted.append((_FOUND_IN[kind], feed))
        return feed

    async def catch_up(self) -> None:
        """Wait until the agent answers from all that was stored before the call."""
        for feed in self._feeds:
            await feed.catch_up()

    @override
    async def load(self) -> None:
        self.embedder = await _retry_through(EndpointDown, self.runtime.embedder)
        self._feeds: list[ChangeFeed[Any, Any]] = []
        self._quoted: list[tuple[type[Evidence], ChangeFeed[Any, Any]]] = []
        self.subscribe()
        await _retry_through(EndpointDown, self.catch_up)

    @override
    def loops(self) -> Sequence[Loop]:
        polls = (poll(work) for feed in self._feeds for work in (feed.catch_up, feed.watch))
        return [*super().loops(), *polls]

    @override
    async def execute(self, jobs: Sequence[Job[T]]) -> Sequence[Outcome]:
        """Answer the jobs, leaving out documents that have changed meanwhile.

        An outage fails the whole batch, so that it is not waited out once for each job.
        """
        before = self._outdated()
        try:
            outcomes = await self.answer(jobs)
        except EndpointFailed as error:
            if len(jobs) > 1 and not isinstance(error, EndpointDown):
                raise  # one text may be the cause
            return [Failed(code=ErrorCode.AGENT_ERROR, detail=str(error))] * len(jobs)
        for kind, ids in before + self._outdated():
            outcomes = [_without(ids, o) if isinstance(o, kind) else o for o in outcomes]
        return outcomes

    def _outdated(self) -> list[tuple[type[Evidence], Container[str]]]:
        return [(kind, feed.outdated) for kind, feed in self._quoted if feed.outdated]


def _without[E: Evidence](ids: Container[str], found: E) -> E:
    """Return it with none of these documents. The second best is no answer in their place."""
    hits = tuple(hit for hit in found.hits if hit.id not in ids)
    candidate = None if found.candidate and found.candidate.id in ids else found.candidate
    return found.model_copy(update={"hits": hits, "candidate": candidate})


def poll(work: Callable[[], Awaitable[None]]) -> Loop:
    """Do `work` again and again, through any failure of the embeddings server."""
    return repeat(partial(_retry_through, EndpointFailed, work), every=POLL_SECONDS)


async def _retry_through[Result](
    failure: type[Exception], work: Callable[[], Awaitable[Result]]
) -> Result:
    while True:
        try:
            return await work()
        except failure as error:
            log.warning("learning waits for the embeddings server", error=str(error))
            await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
