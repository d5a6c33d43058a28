"""Deskhand's real agents as a peer's steps: the same code, called for one ticket at a time."""

import asyncio
from datetime import UTC, datetime
from typing import Any

from benchmarks.workload import NEEDS, State
from deskhand.cli.service_loader import service_class
from deskhand.contracts import payloads
from deskhand.contracts.facts import Inquiry
from deskhand.contracts.ticket import Proposal
from deskhand.infra.settings import load_settings
from deskhand.shell import Agent, Consult, Job, Later, Runtime
from deskhand_orchestrator.policies.arbitration import arbitrate


class RealWorkload:
    async def load(self) -> None:
        """Load the agents from the database that DESKHAND_DATABASE_URL names."""
        self._loop, self._runtime = asyncio.get_running_loop(), Runtime(load_settings())
        self._agents: dict[str, Agent[Any]] = {}
        for name in NEEDS:
            agent = service_class(name)(self._runtime)
            assert isinstance(agent, Agent)
            await agent.load()
            self._agents[name] = agent

    def run(self, step: str, state: State) -> Any:
        return asyncio.run_coroutine_threadsafe(self.run_async(step, state), self._loop).result()

    async def run_async(self, step: str, state: State) -> Any:
        if (task := self._task(step, state)) is None:
            return None
        [outcome] = await self._agents[step].execute([Job("", task)])
        if isinstance(outcome, Consult):
            advice = payloads.CustomerRecalled(tickets=())
            [outcome] = await self._agents[step].execute([Job("", task, advice)])
        answer = await outcome.finish() if isinstance(outcome, Later) else outcome
        assert isinstance(answer, task.answers)
        return answer.model_dump_json()

    def response(self, state: State) -> dict[str, Any]:
        classified = payloads.IntentClassified.model_validate_json(state["intent"])
        drafted = state["reply"] and payloads.ReplyDrafted.model_validate_json(state["reply"])
        return {"intent": classified.intent, "draft": drafted and drafted.draft}

    def _task(self, step: str, state: State) -> payloads.Task | None:
        """Return the step's task, or None if it does not apply, as in Deskhand's own plan."""
        inquiry = Inquiry(text=state["ticket"]["body"], customer_id=state["ticket"]["customer_id"])
        if step == "intent":
            return payloads.ClassifyIntent(inquiry=inquiry)
        classified = payloads.IntentClassified.model_validate_json(state["intent"])
        known: dict[str, Any] = {"inquiry": inquiry, "language": classified.language}
        if step == "orders":
            return payloads.FindOrder(**known, asked_at=datetime.now(UTC))
        if step in ("knowledge", "history"):
            search = payloads.SearchArticles if step == "knowledge" else payloads.FindSimilar
            return search(**known, intent=classified.intent, embedding=classified.embedding)
        if (winner := self._winner(state)) is None:
            return None
        if step == "reply":
            return payloads.DraftReply(**known, evidence=winner.candidate)
        draft = payloads.ReplyDrafted.model_validate_json(state["reply"]).draft
        return payloads.CheckDraft(inquiry=inquiry, evidence=winner.candidate, draft=draft)

    def _winner(self, state: State) -> Proposal | None:
        kinds = {"knowledge": payloads.ArticlesFound, "history": payloads.SimilarFound}
        proposals = {
            agent: Proposal(agent=agent, candidate=candidate)
            for agent, kind in kinds.items()
            if (candidate := kind.model_validate_json(state[agent]).candidate)
        }
        if not proposals:
            return None
        rules = self._runtime.settings.arbitration
        best = arbitrate(list(proposals.values()), rules).scores[0]
        return proposals[best.agent] if best.score >= rules.min_score else None
