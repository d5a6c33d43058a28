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

MAX_EARLIER_TICKETS = 3
MAX_TEXT_LENGTH = 1_000


class HistoryAgent(LearningAgent[FindSimilar | RecallCustomer]):
    """Answers from an index of the past tickets, which it keeps up to date."""

    name = "history"
    tasks = (FindSimilar, RecallCustomer)

    @property
    @override
    def method(self) -> str:
        """Return what its confidences depend on. Articles change none, so they are left out."""
        return f"{self.version} {self.embedder.identity} {self.past_tickets.generation}"

    @override
    def subscribe(self) -> None:
        empty = TicketIndex(Index.empty(self.embedder.dimensions))
        self.past_tickets = self.follow(PastTicket, empty, TicketIndex.updated)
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
            else await self._earlier_tickets(job.task.customer_id, before=job.conversation_id)
            for job in jobs
        ]

    def _search(self, tasks: Sequence[FindSimilar]) -> list[SimilarFound]:
        texts = [task.inquiry.text for task in tasks]
        vectors = self.embedder.reuse(texts, [task.embedding for task in tasks])
        languages = [task.language for task in tasks]
        return self.past_tickets.view.search(texts, vectors, languages, self.articles.view)

    async def _earlier_tickets(self, customer_id: str, *, before: str) -> CustomerRecalled:
        """Return the customer's latest tickets. Those in Deskhand come before imported ones."""
        database, theirs = self.runtime.database, TicketFilter(customer_id=customer_id)
        ids = await find_tickets(database, theirs, before=before, limit=MAX_EARLIER_TICKETS)
        live = await load_tickets(database, ids)
        texts = [(key, live[key].state.opening) for key in ids]
        seen = {text for _, text in texts}  # a reviewed ticket is in both places
        past = await Collection(database, PastTicket).owned_by(customer_id)
        past.sort(key=lambda ticket: by_age(ticket.id), reverse=True)
        texts += [(ticket.id, ticket.text) for ticket in past if ticket.text not in seen]
        return CustomerRecalled(
            tickets=tuple(
                EarlierTicket(id=key, text=text[:MAX_TEXT_LENGTH])
                for key, text in texts[:MAX_EARLIER_TICKETS]
            )
        )
