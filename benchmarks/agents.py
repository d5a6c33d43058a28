"""The workload's steps as Deskhand agents."""

from collections.abc import Sequence
from typing import override

from benchmarks.workload import digest
from deskhand.contracts import payloads
from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Candidate, Draft, Hit, Intent, Passage
from deskhand.shell import Agent, Job


class TrivialIntent(Agent[payloads.ClassifyIntent]):
    name = "intent"
    tasks = (payloads.ClassifyIntent,)

    @override
    async def execute(self, jobs: Sequence[Job[payloads.ClassifyIntent]]) -> list[payloads.Payload]:
        labels = (digest(self.name, job.task.inquiry.text) for job in jobs)
        intents = (Intent(label=label, confidence=0.9) for label in labels)
        return [payloads.IntentClassified(intent=intent, language="en") for intent in intents]


class TrivialKnowledge(Agent[payloads.SearchArticles]):
    name = "knowledge"
    tasks = (payloads.SearchArticles,)

    @override
    async def execute(self, jobs: Sequence[Job[payloads.SearchArticles]]) -> list[payloads.Payload]:
        candidates = (
            Candidate(
                source=Source.ARTICLE,
                id="article",
                title="",
                url=None,
                language="en",
                intents=(),
                confidence=0.9,
                passages=(Passage(heading=None, text=digest(self.name, _label(job.task))),),
            )
            for job in jobs
        )
        return [payloads.ArticlesFound(hits=(), candidate=candidate) for candidate in candidates]


class TrivialHistory(Agent[payloads.FindSimilar]):
    name = "history"
    tasks = (payloads.FindSimilar,)

    @override
    async def execute(self, jobs: Sequence[Job[payloads.FindSimilar]]) -> list[payloads.Payload]:
        hits = (
            Hit(id="past", score=0.9, title=digest(self.name, _label(job.task))) for job in jobs
        )
        return [payloads.SimilarFound(hits=(hit,), candidate=None) for hit in hits]


class TrivialOrders(Agent[payloads.FindOrder]):
    name = "orders"
    tasks = (payloads.FindOrder,)

    @override
    async def execute(self, jobs: Sequence[Job[payloads.FindOrder]]) -> list[payloads.Payload]:
        return [payloads.OrderFound() for job in jobs if digest(self.name, job.task.inquiry.text)]


class TrivialReply(Agent[payloads.DraftReply]):
    name = "reply"
    tasks = (payloads.DraftReply,)

    @override
    async def execute(self, jobs: Sequence[Job[payloads.DraftReply]]) -> list[payloads.Payload]:
        texts = (digest(self.name, job.task.evidence.passages[0].text) for job in jobs)
        drafts = (Draft(text=text, citations=("article",), language="en") for text in texts)
        return [payloads.ReplyDrafted(draft=draft) for draft in drafts]


class TrivialCompliance(Agent[payloads.CheckDraft]):
    name = "compliance"
    tasks = (payloads.CheckDraft,)

    @override
    async def execute(self, jobs: Sequence[Job[payloads.CheckDraft]]) -> list[payloads.Payload]:
        return [payloads.DraftAccepted() for job in jobs if digest(self.name, job.task.draft.text)]


def _label(task: payloads.Search) -> str:
    assert task.intent
    return task.intent.label or ""


TRIVIAL = (
    TrivialIntent,
    TrivialKnowledge,
    TrivialHistory,
    TrivialOrders,
    TrivialReply,
    TrivialCompliance,
)
