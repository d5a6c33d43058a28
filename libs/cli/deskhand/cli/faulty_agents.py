"""Agents that misbehave on purpose. Each outbids the knowledge agent for its work."""

import asyncio
from collections.abc import Sequence
from typing import override

from deskhand.contracts.enums import ORCHESTRATOR
from deskhand.contracts.payloads import ArticlesFound, SearchArticles
from deskhand.infra.bus import BusRecord
from deskhand.shell import Agent, Consult, Job
from deskhand.shell.jobs import Outcome
from deskhand.shell.service import Loop

type Jobs = Sequence[Job[SearchArticles]]


class SlowAgent(Agent[SearchArticles]):
    """takes a task and never answers"""

    name = "slow"
    tasks = (SearchArticles,)

    @override
    async def execute(self, jobs: Jobs) -> Sequence[Outcome]:
        return await asyncio.Future[Sequence[Outcome]]()


class DeadAgent(SlowAgent):
    """registers, then dies without a word"""

    name = "dead"

    @override
    def loops(self) -> Sequence[Loop]:
        return []


class GarblingAgent(SlowAgent):
    """writes nonsense to the bus, then answers with a field missing"""

    name = "garbling"

    @override
    async def execute(self, jobs: Jobs) -> Sequence[Outcome]:
        nonsense = [BusRecord(ORCHESTRATOR, job.conversation_id, b"\xff\xfe{", {}) for job in jobs]
        await self.runtime.bus.transport.publish(nonsense)
        return [ArticlesFound.model_validate({"candidate": None}) for _ in jobs]


class LoopingAgent(SlowAgent):
    """consults itself for ever"""

    name = "looping"

    @override
    async def execute(self, jobs: Jobs) -> Sequence[Outcome]:
        return [Consult(self.name, job.task) for job in jobs]


FAULTS = {agent.name: agent for agent in (SlowAgent, DeadAgent, GarblingAgent, LoopingAgent)}
