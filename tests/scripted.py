"""Agents with no model, for tests of everything around the agents."""

from deskhand.contracts import payloads
from deskhand.shell import Agent
from tests import builders


class Scripted(Agent):
    async def execute(self, jobs):
        return [self.answer(job) for job in jobs]


class Intent(Scripted):
    name, tasks = "intent", (payloads.ClassifyIntent,)

    def answer(self, job):
        return builders.classified()


class Knowledge(Scripted):
    name, tasks = "knowledge", (payloads.SearchArticles,)

    def answer(self, job):
        confidence = 0.3 if "unsure" in job.task.inquiry.text else 0.9
        return builders.found(payloads.ArticlesFound, builders.candidate(confidence=confidence))


class History(Scripted):
    name, tasks = "history", (payloads.FindSimilar,)

    def answer(self, job):
        return builders.found(payloads.SimilarFound, None)


AGENTS = (Intent, Knowledge, History, "orders", "reply", "compliance", "effects", "review")
EVERYONE = ("gateway", "orchestrator", *AGENTS)
