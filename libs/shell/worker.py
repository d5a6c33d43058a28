"""Takes an agent's messages off the bus, and keeps its limits of time, load and chatter."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, cast

from deskhand.bus import Delivery
from deskhand.bus.transport import FINISH_SECONDS
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import Failed, Task
from deskhand.contracts.vocabulary import ErrorCode
from deskhand.shell.execution import execute, replies
from deskhand.shell.jobs import Consult, Job
from deskhand.store.registry import Registry
from deskhand.telemetry import Work

if TYPE_CHECKING:
    from deskhand.shell.agent import Agent

MEMORY = 0.8
"""How much of its weight the measured pace keeps with each batch."""


class _Round(NamedTuple):
    """One go at a task: because it has just arrived, or because advice on it has."""

    request: Envelope
    last: Envelope
    work: Work

    @property
    def job(self) -> Job[Task]:
        advice = None if self.last is self.request else self.last.payload
        return Job(self.request.conversation_id, cast(Task, self.request.payload), advice)


class Worker:
    def __init__(self, agent: "Agent[Any]") -> None:
        load = agent.runtime.settings.load
        concurrency = load.concurrency.get(agent.name, agent.concurrency)
        self._agent = agent
        self._concurrency = concurrency
        self._registry = Registry(agent.runtime.database)
        self._bus = agent.runtime.bus
        self._queue_wait = timedelta(seconds=load.queue_wait)
        self._batch_size = min(agent.batch_size, concurrency)
        self.lanes = concurrency // self._batch_size
        self._running: dict[asyncio.Task[None], int] = {}
        self._in_hand = 0
        self._tasks_done = self._seconds_spent = 0.0

    @property
    def queued(self) -> int:
        return self._in_hand + self._bus.transport.lag(self._agent.name)

    @property
    def rate(self) -> float | None:
        """Tasks per second while busy."""
        return self.lanes * self._tasks_done / self._seconds_spent if self._tasks_done else None

    async def run(self) -> NoReturn:
        try:
            await self._bus.receive(self._agent.name, self._receive)
        finally:
            if self._running:
                await asyncio.wait(self._running, timeout=FINISH_SECONDS)
            for task in self._running:
                task.cancel()

    async def _receive(self, deliveries: Sequence[Delivery]) -> None:
        """Overlapping batches are left running, so that a slow task holds up no other. What a
        crash then loses, the orchestrator's deadlines bring back.

        A task that is asked again always runs alone and overlapping: it may be the one that hung
        its whole batch the first time.
        """
        waiting = deque(sorted(deliveries, key=_is_retry))
        while waiting:
            self._in_hand = len(waiting)
            while (free := self._concurrency - sum(self._running.values())) <= 0:
                await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
            batch, size = [waiting.popleft()], min(free, self._batch_size)
            while waiting and len(batch) < size and not _is_retry(waiting[0]):
                batch.append(waiting.popleft())
            work = self._bus.deliver(self._agent.name, batch, self._handle)
            if self.lanes == 1 and not _is_retry(batch[0]):
                await work
            else:
                self._running[task := asyncio.create_task(work)] = len(batch)
                task.add_done_callback(self._running.pop)
        self._in_hand = 0

    async def _handle(self, deliveries: Sequence[Delivery]) -> None:
        name, now = self._agent.name, datetime.now(UTC)
        with self._agent.runtime.observer.batch(name) as batch:
            notices, rounds, outgoing = [], [], []
            for delivery in deliveries:
                message, work = delivery.envelope, batch.process(delivery)
                request = message if isinstance(message.payload, Task) else message.on_behalf_of
                if request is None or not isinstance(request.payload, Task):
                    notices.append(message)
                elif request.expires_at and request.expires_at < now:
                    work.error_code = ErrorCode.TIMEOUT  # the asker has moved on
                elif refusal := self._refusal(request, message, now):
                    outgoing.append(work.send(refusal))
                else:
                    rounds.append(_Round(request, message, work))
            if notices:
                await self._agent.notify(notices)
            if rounds:
                outgoing += await self._work_on(rounds)
            await self._bus.send(outgoing)

    def _refusal(self, request: Envelope, message: Envelope, now: datetime) -> Envelope | None:
        name = self._agent.name
        if limit := message.limit_passed(name):
            detail = f"{name} dropped a message from {message.sender} at hop {message.hops}"
            alert = Failed(code=limit, detail=detail)
            return request.origin.answer(alert, sender=name, now=now, last=message)
        if request.expires_at and now - message.timestamp > self._queue_wait:
            waited = Failed(code=ErrorCode.OVERLOADED, detail=f"waited too long for {name}")
            return request.answer(waited, sender=name, now=now, last=message)
        return None

    async def _work_on(self, rounds: Sequence[_Round]) -> list[Delivery]:
        deadlines = [round.request.expires_at for round in rounds if round.request.expires_at]
        patience = (max(deadlines) - datetime.now(UTC)).total_seconds() if deadlines else None
        started = time.perf_counter()
        try:
            async with asyncio.timeout(patience):
                outcomes = await execute(self._agent, [round.job for round in rounds])
        except TimeoutError:
            for round in rounds:
                round.work.error_code = ErrorCode.TIMEOUT
            return []
        finally:
            self._tasks_done = MEMORY * self._tasks_done + len(rounds)
            self._seconds_spent = MEMORY * self._seconds_spent + time.perf_counter() - started
        alive = await self._alive() if any(isinstance(o, Consult) for o in outcomes) else set()
        return [
            work.send(self._unless_dead(reply, alive))
            for (request, last, work), outcome in zip(rounds, outcomes, strict=True)
            for reply in replies(self._agent.name, request, last, outcome)
        ]

    async def _alive(self) -> set[str]:
        beats, now = await self._registry.heartbeats(), datetime.now(UTC)
        return {beat.announcement.name for beat in beats if beat.expires_at > now}

    def _unless_dead(self, message: Envelope, alive: set[str]) -> Envelope:
        """A question to a dead agent is answered here, instead of waiting out the deadline."""
        if not isinstance(message.payload, Task) or message.receivers[0] in alive:
            return message
        failure = Failed(code=ErrorCode.NO_AGENT, detail=f"{message.receivers[0]} is not alive")
        return message.answer(failure, sender=self._agent.name, now=datetime.now(UTC))


def _is_retry(delivery: Delivery) -> bool:
    task = delivery.envelope.payload
    return isinstance(task, Task) and task.perishable and task.attempt > 1
