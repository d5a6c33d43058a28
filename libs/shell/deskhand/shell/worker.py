"""Takes an agent's messages off the bus, and enforces its deadlines, concurrency and hop limit."""

import asyncio
import time
from collections import deque
from collections.abc import Coroutine, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self, cast

from deskhand.contracts.cost import Meter
from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import Failed, Task
from deskhand.infra.bus import TracedEnvelope
from deskhand.infra.bus.transport import FINISH_SECONDS
from deskhand.infra.store.registry import Registry
from deskhand.infra.telemetry import Work
from deskhand.shell.batcher import Batcher
from deskhand.shell.execution import execute, finish, messages_for, with_cost_and_method
from deskhand.shell.jobs import Consult, Job, Later, Outcome

if TYPE_CHECKING:
    from deskhand.shell.agent import Agent

YIELD_EVERY = 4
"""How many deferred jobs start before the event loop gets a turn. Jobs that start together advance
in step, and each waits for all the others' CPU time."""
RATE_DECAY = 0.8
"""How much of its weight the measured rate keeps with each batch."""


class _Invocation(NamedTuple):
    """One run of a task: because it has just arrived, or because advice on it has."""

    request: Envelope
    last: Envelope
    job: Job[Task]

    @classmethod
    def of(cls, request: Envelope, last: Envelope) -> Self:
        advice = None if last is request else last.payload
        meter = Meter(request.allowance, request.expires_at)
        job = Job(request.conversation_id, cast(Task, request.payload), advice, meter)
        return cls(request, last, job)


class Worker:
    """Runs one agent's tasks in batches, and publishes the answers."""

    def __init__(self, agent: Agent[Any]) -> None:
        load = agent.runtime.settings.load
        concurrency = load.concurrency.get(agent.name, agent.concurrency)
        self._agent = agent
        self._address = agent.address
        self._concurrency = concurrency
        self._registry = Registry(agent.runtime.database)
        self._bus = agent.runtime.bus
        self._queue_wait = timedelta(seconds=load.queue_wait)
        self._batch_size = min(agent.batch_size, concurrency)
        self.lanes = concurrency // self._batch_size
        self._running: dict[asyncio.Task[None], int] = {}
        self._freed = asyncio.Event()
        self._send_deferred: Batcher[list[TracedEnvelope], None] = Batcher(self._send_together)
        self._buffered = 0
        self._tasks_done = self._seconds_spent = 0.0

    @property
    def queued(self) -> int:
        return self._buffered + self._bus.transport.lag(self._address)

    @property
    def rate(self) -> float | None:
        """Tasks per second while busy."""
        return self.lanes * self._tasks_done / self._seconds_spent if self._tasks_done else None

    async def run(self) -> NoReturn:
        try:
            await self._bus.receive(self._address, self._receive)
        finally:
            if self._running:
                await asyncio.wait(self._running, timeout=FINISH_SECONDS)
            for task in self._running:
                task.cancel()
            self._send_deferred.stop()

    async def _receive(self, deliveries: Sequence[TracedEnvelope]) -> None:
        """Split the deliveries into batches, and run them within the agent's concurrency.

        Overlapping batches are left running, so that a slow task holds up no other. What a crash
        then loses, the orchestrator's deadlines bring back.

        A task that is asked again always runs alone and overlapping: it may be the one that hung
        its whole batch the first time.
        """
        waiting = deque(sorted(deliveries, key=_is_retry))
        while waiting:
            self._buffered = len(waiting)
            while (free := self._concurrency - sum(self._running.values())) <= 0:
                self._freed.clear()
                await self._freed.wait()
            batch, size = [waiting.popleft()], min(free, self._batch_size)
            while waiting and len(batch) < size and not _is_retry(waiting[0]):
                batch.append(waiting.popleft())
            work = self._bus.deliver(self._address, batch, self._handle)
            if self.lanes == 1 and not _is_retry(batch[0]):
                await work
            else:
                self._run_in_background(work, size=len(batch))
        self._buffered = 0

    async def _handle(self, deliveries: Sequence[TracedEnvelope]) -> None:
        name, now = self._address, datetime.now(UTC)
        with self._agent.runtime.observer.batch(name) as batch:
            notices, invocations, works, outgoing = [], [], [], []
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
                    invocations.append(_Invocation.of(request, message))
                    works.append(work)
            if notices:
                await self._agent.notify(notices)
            if invocations:
                outgoing += await self._execute(invocations, works)
            await self._bus.send(outgoing)

    def _refusal(self, request: Envelope, message: Envelope, now: datetime) -> Envelope | None:
        name = self._address
        if limit := message.exceeded_limit(name):
            detail = f"{name} dropped a message from {message.sender} at hop {message.hops}"
            alert = Failed(code=limit, detail=detail)
            return request.origin.answer(alert, sender=name, now=now, last=message)
        if request.expires_at and now - message.timestamp > self._queue_wait:
            waited = Failed(code=ErrorCode.OVERLOADED, detail=f"waited too long for {name}")
            return request.answer(waited, sender=name, now=now, last=message)
        return None

    async def _execute(
        self, invocations: Sequence[_Invocation], works: Sequence[Work]
    ) -> list[TracedEnvelope]:
        deadlines = [
            invocation.request.expires_at
            for invocation in invocations
            if invocation.request.expires_at
        ]
        started = time.perf_counter()
        try:
            async with _timeout_at(max(deadlines, default=None)):
                outcomes = await execute(
                    self._agent, [invocation.job for invocation in invocations]
                )
        except TimeoutError:
            for work in works:
                work.error_code = ErrorCode.TIMEOUT
            return []
        finally:
            self._tasks_done = RATE_DECAY * self._tasks_done + len(invocations)
            self._seconds_spent = RATE_DECAY * self._seconds_spent + time.perf_counter() - started
        alive = (
            await self._live_agents() if any(isinstance(o, Consult) for o in outcomes) else set()
        )
        outgoing = []
        for invocation, work, outcome in zip(invocations, works, outcomes, strict=True):
            if isinstance(outcome, Later):
                self._run_in_background(self._finish(invocation, outcome, work.traceparent), size=1)
                if len(self._running) % YIELD_EVERY == 0:
                    await asyncio.sleep(0)
            else:
                payloads = self._messages_for(invocation, outcome)
                outgoing += [
                    work.send(self._fail_if_receiver_is_dead(message, alive))
                    for message in payloads
                ]
        return outgoing

    async def _finish(self, invocation: _Invocation, later: Later, traceparent: str) -> None:
        started, name = time.perf_counter(), self._address
        with self._agent.runtime.observer.batch(name) as batch:
            kind = invocation.request.payload.kind
            work = batch.originate(f"finish {kind}", invocation.job.conversation_id, traceparent)
            try:
                async with _timeout_at(invocation.request.expires_at):
                    outcome = await finish(self._agent, invocation.job, later)
            except TimeoutError:  # too late to be used, but it tells what was spent
                outcome = Failed(code=ErrorCode.TIMEOUT, detail="no answer in time")
            self._seconds_spent += (time.perf_counter() - started) * self.lanes / self._concurrency
            self._release_slot()
            await self._send_deferred(
                [work.send(message) for message in self._messages_for(invocation, outcome)]
            )

    async def _send_together(self, answers: Sequence[list[TracedEnvelope]]) -> None:
        await self._bus.deliver(self._address, list(chain(*answers)), self._bus.send)

    def _messages_for(self, invocation: _Invocation, outcome: Outcome) -> list[Envelope]:
        *others, last = messages_for(self._agent, invocation.request, invocation.last, outcome)
        return [*others, with_cost_and_method(last, self._agent.method, invocation.job.meter.calls)]

    def _run_in_background(self, work: Coroutine[None, None, None], *, size: int) -> None:
        self._running[task := asyncio.create_task(work)] = size
        task.add_done_callback(self._running.pop)
        task.add_done_callback(lambda _: self._freed.set())

    def _release_slot(self) -> None:
        """Let the next task begin while the current one's answer is published."""
        self._running[cast(asyncio.Task[None], asyncio.current_task())] = 0
        self._freed.set()

    async def _live_agents(self) -> set[str]:
        beats, now = await self._registry.heartbeats(), datetime.now(UTC)
        return {beat.announcement.name for beat in beats if beat.is_alive(now)}

    def _fail_if_receiver_is_dead(self, message: Envelope, alive: set[str]) -> Envelope:
        """Return the message, or at once the failure of a question to a dead agent."""
        if not isinstance(message.payload, Task) or message.receivers[0] in alive:
            return message
        failure = Failed(code=ErrorCode.NO_AGENT, detail=f"{message.receivers[0]} is not alive")
        return message.answer(failure, sender=self._address, now=datetime.now(UTC))


def _timeout_at(deadline: datetime | None) -> asyncio.Timeout:
    return asyncio.timeout((deadline - datetime.now(UTC)).total_seconds() if deadline else None)


def _is_retry(delivery: TracedEnvelope) -> bool:
    task = delivery.envelope.payload
    return isinstance(task, Task) and task.perishable and task.attempt > 1
