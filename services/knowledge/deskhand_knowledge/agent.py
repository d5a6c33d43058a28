"""Searches the articles, and asks history for context when a message is too vague to search on."""

import asyncio
from collections.abc import Sequence
from typing import override

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.facts import Embedding
from deskhand.contracts.payloads import (
    ArticlesFound,
    CustomerRecalled,
    RecallCustomer,
    SearchArticles,
)
from deskhand.features.search.index import Index
from deskhand.features.search.learning_agent import LearningAgent
from deskhand.language.terms import length
from deskhand.shell import Consult, Job
from deskhand_knowledge.article_index import ArticleIndex, ArticleQuery
from deskhand_knowledge.precedents import Precedents, is_precedent

VAGUE_WORDS = 10
VAGUE_CONFIDENCE = 0.5
SAME_TOPIC = 0.6
"""How far it is believed that a vague message is about the customer's previous ticket."""


class KnowledgeAgent(LearningAgent[SearchArticles]):
    """Finds the article that answers a ticket."""

    name = "knowledge"
    tasks = (SearchArticles,)

    @override
    def subscribe(self) -> None:
        dimensions = self.embedder.dimensions
        self.articles = self.follow(
            Article,
            ArticleIndex(Index.empty(dimensions)),
            ArticleIndex.updated,
            lambda it: it.is_public,
        )
        self.precedents = self.follow(
            PastTicket, Precedents(Index.empty(dimensions)), Precedents.updated, is_precedent
        )

    @override
    async def answer(self, jobs: Sequence[Job[SearchArticles]]) -> list[ArticlesFound | Consult]:
        found = await asyncio.to_thread(self._search, jobs)
        return [_consult(job, result) or result for job, result in zip(jobs, found, strict=True)]

    def _search(self, jobs: Sequence[Job[SearchArticles]]) -> list[ArticlesFound]:
        questions: list[ArticleQuery] = []
        embeddings: list[Embedding | None] = []
        for job in jobs:
            task, advice = job.task, job.advice
            if isinstance(advice, CustomerRecalled) and advice.tickets:
                text = f"{task.inquiry.text}\n{advice.tickets[0].text}"
                questions.append(ArticleQuery(text, task.language, None, SAME_TOPIC))
                embeddings.append(None)
            else:
                questions.append(ArticleQuery(task.inquiry.text, task.language, task.intent, 1))
                embeddings.append(task.embedding)
        vectors = self.embedder.reuse([question.text for question in questions], embeddings)
        return self.articles.view.search(questions, vectors, self.precedents.view)


def _consult(job: Job[SearchArticles], found: ArticlesFound) -> Consult | None:
    """Return a request for the customer's history, if the message is too vague.

    Only on a first attempt: if history hangs, the retry goes ahead without it.
    """
    inquiry = job.task.inquiry
    if job.advice or job.task.attempt > 1 or not inquiry.customer_id:
        return None
    if found.confidence >= VAGUE_CONFIDENCE or length(inquiry.text) > VAGUE_WORDS:
        return None
    return Consult("history", RecallCustomer(customer_id=inquiry.customer_id))
