"""Calls an agent's own code, and turns whatever it does into valid messages."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, cast

import structlog
from pydantic import ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.cost import ModelCall
from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import FactsFound, Failed, FindFacts, Payload, Task
from deskhand.infra.bus.cancellation import being_cancelled
from deskhand.infra.store import StoreUnavailable
from deskhand.shell.jobs import Consult, Job, Later, Outcome, Propose
from deskhand.shell.lookups import LookupAnswer, LookupTask

if TYPE_CHECKING:
    from deskhand.shell.agent import Agent

log = structlog.get_logger()


async def execute(agent: Agent[Any], jobs: Sequence[Job[Task]]) -> list[Outcome]:
    """Return an outcome for every job. Only an outage of the database is raised."""
    try:
        prepared = [_prepare(agent, job) for job in jobs]
        taken = [job for job in prepared if isinstance(job, Job)]
        outcomes = await agent.execute(taken) if taken else ()
        in_order = (outcome for _, outcome in list(zip(taken, outcomes, strict=True)))
    except StoreUnavailable:
        raise
    except (Exception, asyncio.CancelledError) as error:
        if being_cancelled():
            raise
        if len(jobs) > 1:
            return [(await execute(agent, [job]))[0] for job in jobs]
        return [_failure(agent, jobs[0], error)]
    return [next(in_order) if isinstance(job, Job) else job for job in prepared]


async def finish(agent: Agent[Any], job: Job[Task], later: Later) -> Outcome:
    """Return a deferred job's outcome. Only a cancellation is raised."""
    try:
        return await later.finish()
    except (Exception, asyncio.CancelledError) as error:
        if being_cancelled():
            raise
        return _failure(agent, job, error)


def with_cost_and_method(message: Envelope, method: str, calls: Sequence[ModelCall]) -> Envelope:
    """Return the message with its model calls, and the method that includes their models."""
    models = sorted({f"{call.model}/{call.prompt}" for call in calls if not call.error})
    return message.model_copy(update={"calls": tuple(calls), "method": " ".join([method, *models])})


def messages_for(
    agent: Agent[Any], request: Envelope, last: Envelope, outcome: Outcome
) -> list[Envelope]:
    """Return what to send for an outcome, the answer last. An invalid one becomes `Failed`."""
    now, sender = datetime.now(UTC), agent.address
    try:
        if isinstance(outcome, Consult):
            return [request.consult(*outcome, sender=sender, now=now, last=last)]
        answer, *changes = outcome if isinstance(outcome, Propose) else [outcome]
        payloads = (
            [] if request.on_behalf_of else cast(list[Payload], changes)
        )  # advice comes alone
        payloads.append(_as_payload(agent, cast(Task, request.payload), answer))
        return [request.answer(payload, sender=sender, now=now, last=last) for payload in payloads]
    except ValidationError as error:
        failure = _invalid(describe_errors(error.errors()))
    except ValueError as error:
        failure = _invalid(str(error))
    return [request.answer(failure, sender=sender, now=now, last=last)]


def _prepare(agent: Agent[Any], job: Job[Task]) -> Job[Task] | Payload:
    """Return the job as the agent takes it, or its answer if the agent is not to be called."""
    if isinstance(job.task, FindFacts) and (lookup := _lookup_for(agent, job.task)):
        if not (task := lookup.from_payload(job.task)):
            return FactsFound()
        job = replace(job, task=task)
    if agent.can_handle(job.task) > 0:
        return job
    return Failed(code=ErrorCode.DECLINED, detail=f"{agent.name} does not do this task")


def _as_payload(agent: Agent[Any], task: Task, answer: object) -> Payload:
    """Return the answer as it travels. Raises ValueError if it does not answer the task."""
    if isinstance(answer, (*task.answers, Failed)):
        return cast(Payload, answer)
    lookup = _lookup_for(agent, task) if isinstance(task, FindFacts) else None
    if lookup and answer is None:
        return FactsFound()
    if lookup and isinstance(answer, lookup.answers):
        return cast(LookupAnswer, answer).to_payload(lookup.skill)
    names = " or ".join(kind.__name__ for kind in (lookup or task).answers)
    raise ValueError(f"payload: expected {names}, got {type(answer).__name__}")


def _lookup_for(agent: Agent[Any], task: FindFacts) -> type[LookupTask] | None:
    lookups = (declared for declared in agent.tasks if issubclass(declared, LookupTask))
    return next((lookup for lookup in lookups if lookup.skill == task.skill), None)


def _failure(agent: Agent[Any], job: Job[Task], error: BaseException) -> Failed:
    if isinstance(error, ValidationError):
        return _invalid(describe_errors(error.errors()))
    log.exception("agent raised", service=agent.name, conversation_id=job.conversation_id)
    return Failed(code=ErrorCode.AGENT_ERROR, detail=type(error).__name__)


def _invalid(detail: str) -> Failed:
    return Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail[:1000])
