"""Announces an agent's replica in the registry, and keeps saying how busy it is."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any, NoReturn

from pydantic import TypeAdapter, ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.ids import new_id
from deskhand.contracts.registry import Announcement, Heartbeat, TaskSchemas
from deskhand.infra.settings import SetupError
from deskhand.infra.store import StoreUnavailable
from deskhand.infra.store.registry import Registry
from deskhand.shell.declared_tasks import skills_of, tasks_by_name
from deskhand.shell.service import repeat
from deskhand.shell.worker import Worker

if TYPE_CHECKING:
    from deskhand.shell.agent import Agent

MISSED_BEATS = 5


class HeartbeatSender:
    """Keeps one replica's row in the registry fresh."""

    def __init__(self, agent: Agent[Any], worker: Worker) -> None:
        """Prepare the announcement. Raises SetupError if the agent describes itself wrongly."""
        self._agent = agent
        self._worker = worker
        self._registry = Registry(agent.runtime.database)
        self._seconds = agent.runtime.settings.load.heartbeat
        self._replica = new_id()
        self._announcement = _announcement(agent, worker.lanes)
        self._schemas = {
            name: TaskSchemas(
                input=task.model_json_schema(),
                output=TypeAdapter(reduce(or_, task.answers)).json_schema(),
            )
            for name, task in tasks_by_name(type(agent)).items()
        }

    async def announce(self) -> None:
        await self._registry.prune()
        await self._beat()

    async def run(self) -> NoReturn:
        """Send heartbeats. On shutdown, send an expired one, so that no more work comes."""
        try:
            await repeat(self._beat, every=self._seconds)
        finally:
            with suppress(StoreUnavailable, TimeoutError):
                await asyncio.wait_for(self._beat(lasts=0), 3)

    async def _beat(self, lasts: int = MISSED_BEATS) -> None:
        heartbeat = Heartbeat(
            replica=self._replica,
            announcement=self._announcement,
            method=self._agent.method,
            queued=self._worker.queued,
            rate=self._worker.rate,
            expires_at=datetime.now(UTC) + timedelta(seconds=lasts * self._seconds),
        )
        await self._registry.beat(heartbeat, self._schemas)


def _announcement(agent: Agent[Any], lanes: int) -> Announcement:
    skills = skills_of(type(agent))
    if (is_candidate := agent.address != agent.name) and not skills:
        raise SetupError(f"{agent.name} has no skill that plans use, so it cannot be a candidate.")
    try:
        return Announcement(
            name=agent.address,
            replaces=agent.name if is_candidate else None,
            version=agent.version,
            skills=skills,
            fit=agent.fit,
            promised_latency=agent.promised_latency,
            lanes=lanes,
        )
    except ValidationError as error:
        raise SetupError(
            f"The agent {agent.name} is invalid. {describe_errors(error.errors())}"
        ) from None
