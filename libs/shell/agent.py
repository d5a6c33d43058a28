"""The agent shell. It consumes, batches, validates, traces and keeps deadlines; an agent thinks."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import ClassVar, Generic, NamedTuple, TypeVar, cast

import structlog
from pydantic import ValidationError

from deskhand.bus import Delivery
from deskhand.contracts.envelope import Envelope, after
from deskhand.contracts.model import describe
from deskhand.contracts.payloads import Failed, Payload, Task
from deskhand.contracts.vocabulary import ErrorCode
from deskhand.shell.service import Loop, Service
from deskhand.store import StoreUnavailable

T = TypeVar("T", bound=Task)

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Job(Generic[T]):
    conversation_id: str
    task: T
    advice: Payload | None = None
    """The answer to this job's `Consult`, which may be `Failed`. None on the first round."""


class Consult(NamedTuple):
    """Ask another agent first. The job comes back, to any replica, with the answer as advice."""

    agent: str
    question: Payload


class Agent(Service, Generic[T]):
    """Subclass with a `name`, the `tasks` it takes and `execute`. Hold no ticket state."""

    tasks: ClassVar[tuple[type[Task], ...]]

    def can_handle(self, task: Task) -> float:
        """How well this agent fits the task, from 0 to 1. Zero declines it."""
        return 1.0 if isinstance(task, self.tasks) else 0.0

    @abstractmethod
    async def execute(self, jobs: Sequence[Job[T]]) -> Sequence[Payload | Consult]:
        """Return one outcome per job, in order: the task's answer, `Failed` or a `Consult`.

        A job may come more than once. Keep CPU work off the event loop. If this raises, the jobs
        are tried one by one, and only those that raise again fail.
        """

    async def notify(self, messages: Sequence[Envelope]) -> None:
        """Hear messages that need no answer."""

    def loops(self) -> Sequence[Loop]:
        return [self.runtime.bus.receive(self.name, self._handle)]

    async def _handle(self, deliveries: Sequence[Delivery]) -> None:
        with self.runtime.observer.batch(self.name) as batch:
            now = datetime.now(UTC)
            notices, rounds = [], []
            for delivery in deliveries:
                message, work = delivery.envelope, batch.process(delivery)
                request = _request(message)
                if request is None:
                    notices.append(message)
                elif request.reply_by and request.reply_by < now:
                    work.error_code = ErrorCode.TIMEOUT  # the asker has moved on
                else:
                    rounds.append((work, request, message))

            outcomes = await self._outcomes([_job(request, last) for _, request, last in rounds])
            if notices:
                await self.notify(notices)
            now = datetime.now(UTC)
            await self.runtime.bus.send(
                work.send(self._reply(request, outcome, after(last.timestamp, now)))
                for (work, request, last), outcome in zip(rounds, outcomes, strict=True)
            )

    async def _outcomes(self, jobs: Sequence[Job[Task]]) -> list[Payload | Consult]:
        fits = [self.can_handle(job.task) > 0 for job in jobs]
        taken = [cast(Job[T], job) for job, fit in zip(jobs, fits, strict=True) if fit]
        outcomes = iter(await self._execute_apart_on_error(taken) if taken else ())
        declined = Failed(code=ErrorCode.DECLINED, detail=f"{self.name} does not do this task")
        return [next(outcomes) if fit else declined for fit in fits]

    async def _execute_apart_on_error(self, jobs: Sequence[Job[T]]) -> Sequence[Payload | Consult]:
        try:
            return [outcome for _, outcome in zip(jobs, await self.execute(jobs), strict=True)]
        except StoreUnavailable:
            raise
        except Exception as error:
            if len(jobs) > 1:
                return [(await self._execute_apart_on_error([job]))[0] for job in jobs]
            if isinstance(error, ValidationError):
                return [_invalid(error)]
            log.exception(
                "agent raised", service=self.name, conversation_id=jobs[0].conversation_id
            )
            return [Failed(code=ErrorCode.AGENT_ERROR, detail=type(error).__name__)]

    def _reply(self, request: Envelope, outcome: Payload | Consult, now: datetime) -> Envelope:
        expected = cast(Task, request.payload).answer
        try:
            if isinstance(outcome, Consult):
                return request.consult(*outcome, sender=self.name, now=now)
            if isinstance(outcome, expected | Failed):
                return request.answer(outcome, sender=self.name, now=now)
            detail = f"payload: expected {expected.__name__}, got {type(outcome).__name__}"
            failure = Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail)
        except ValidationError as error:
            failure = _invalid(error)
        return request.answer(failure, sender=self.name, now=now)


def _request(message: Envelope) -> Envelope | None:
    """The task that `message` sets or lets continue, if any."""
    request = message if isinstance(message.payload, Task) else message.on_behalf_of
    return request if request and isinstance(request.payload, Task) else None


def _job(request: Envelope, last: Envelope) -> Job[Task]:
    advice = None if last is request else last.payload
    return Job(request.conversation_id, cast(Task, request.payload), advice)


def _invalid(error: ValidationError) -> Failed:
    return Failed(code=ErrorCode.INVALID_MESSAGE, detail=describe(error.errors()))
