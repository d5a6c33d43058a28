"""Finds similar tickets for the orchestrator, and a customer's earlier ones for other agents."""

import asyncio
from collections.abc import Sequence
from typing import override

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.payloads import (
    CustomerRecalled,
    EarlierTicket,
    FindSimilar,
    RecallCustomer,
    SimilarFound,
)
from deskhand.features.search.entries import by_age
from deskhand.features.search.index import Index
from deskhand.features.search.learning_agent import LearningAgent
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tickets import TicketFilter, find_tickets, load_tickets
from deskhand.shell import Job
from deskhand_history.article_terms import ArticleTerms
from deskhand_history.ticket_index import TicketIndex

RECALLED = 3
RECALLED_LENGTH = 1_000


class HistoryAgent(LearningAgent[FindSimilar | RecallCustomer]):
    name = "history"
    tasks = (FindSimilar, RecallCustomer)

    @property
    @override
    def method(self) -> str:
        """Articles change no confidence here, so a new set of them is no new method."""
        return f"{self.version} {self.embedder.identity} {self.archive.generation}"

    @override
    def subscribe(self) -> None:
        blank = TicketIndex(Index.empty(self.embedder.dimensions))
        self.archive = self.follow(PastTicket, blank, TicketIndex.updated)
        self.articles = self.follow(Article, ArticleTerms(), ArticleTerms.updated, lambda _: False)

    @override
    async def answer(
        self, jobs: Sequence[Job[FindSimilar | RecallCustomer]]
    ) -> list[SimilarFound | CustomerRecalled]:
        searches = [job.task for job in jobs if isinstance(job.task, FindSimilar)]
        found = iter(await asyncio.to_thread(self._search, searches) if searches else ())
        return [
            next(found)
            if isinstance(job.task, FindSimilar)
            else await self._recall(job.task.customer_id, before=job.conversation_id)
            for job in jobs
        ]

    def _search(self, tasks: Sequence[FindSimilar]) -> list[SimilarFound]:
        texts = [task.inquiry.text for task in tasks]
        vectors = self.embedder.reuse(texts, [task.embedding for task in tasks])
        languages = [task.language for task in tasks]
        return self.archive.view.search(texts, vectors, languages, self.articles.view)

    async def _recall(self, customer_id: str, *, before: str) -> CustomerRecalled:
        """The customer's tickets in Deskhand come first: imported ones are older."""
        database, theirs = self.runtime.database, TicketFilter(customer_id=customer_id)
        ids = await find_tickets(database, theirs, before=before, limit=RECALLED)
        live = await load_tickets(database, ids)
        texts = [(key, live[key].state.opening) for key in ids]
        seen = {text for _, text in texts}  # a reviewed ticket is in both places
        past = await Collection(database, PastTicket).owned_by(customer_id)
        past.sort(key=lambda ticket: by_age(ticket.id), reverse=True)
        texts += [(ticket.id, ticket.text) for ticket in past if ticket.text not in seen]
        return CustomerRecalled(
            tickets=tuple(
                EarlierTicket(id=key, text=text[:RECALLED_LENGTH]) for key, text in texts[:RECALLED]
            )
        )
