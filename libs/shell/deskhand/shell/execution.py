"""Calls an agent's own code, and turns whatever it does into valid messages."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, cast

import structlog
from pydantic import ValidationError

from deskhand.contracts.base import describe
from deskhand.contracts.cost import ModelCall
from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import Failed, Payload, Task
from deskhand.infra.bus.cancellation import being_cancelled
from deskhand.infra.store import StoreUnavailable
from deskhand.shell.jobs import Consult, Job, Later, Outcome, Propose

if TYPE_CHECKING:
    from deskhand.shell.agent import Agent

log = structlog.get_logger()


async def execute(agent: Agent[Any], jobs: Sequence[Job[Task]]) -> list[Outcome]:
    """An outcome for every job. Only an outage of the database is raised."""
    try:
        fits = [agent.can_handle(job.task) > 0 for job in jobs]
        taken = [job for job, fit in zip(jobs, fits, strict=True) if fit]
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
    declined = Failed(code=ErrorCode.DECLINED, detail=f"{agent.name} does not do this task")
    return [next(in_order) if fit else declined for fit in fits]


async def finish(agent: Agent[Any], job: Job[Task], later: Later) -> Outcome:
    """Raises nothing but a cancellation."""
    try:
        return await later.finish()
    except (Exception, asyncio.CancelledError) as error:
        if being_cancelled():
            raise
        return _failure(agent, job, error)


def signed(message: Envelope, method: str, calls: Sequence[ModelCall]) -> Envelope:
    """With what it cost, and how it was made."""
    models = sorted({f"{call.model}/{call.prompt}" for call in calls if not call.error})
    return message.model_copy(update={"calls": tuple(calls), "method": " ".join([method, *models])})


def replies(sender: str, request: Envelope, last: Envelope, outcome: Outcome) -> list[Envelope]:
    """What to send for an outcome, the answer last. One that breaks the contract is `Failed`."""
    now, expected = datetime.now(UTC), cast(Task, request.payload).answers
    try:
        if isinstance(outcome, Consult):
            return [request.consult(*outcome, sender=sender, now=now, last=last)]
        answer, *changes = outcome if isinstance(outcome, Propose) else [cast(Payload, outcome)]
        if isinstance(answer, (*expected, Failed)):
            said = [answer] if request.on_behalf_of else [*changes, answer]  # advice comes alone
            return [request.answer(payload, sender=sender, now=now, last=last) for payload in said]
        names = " or ".join(kind.__name__ for kind in expected)
        failure = _invalid(f"payload: expected {names}, got {type(answer).__name__}")
    except ValidationError as error:
        failure = _invalid(describe(error.errors()))
    return [request.answer(failure, sender=sender, now=now, last=last)]


def _failure(agent: Agent[Any], job: Job[Task], error: BaseException) -> Failed:
    if isinstance(error, ValidationError):
        return _invalid(describe(error.errors()))
    log.exception("agent raised", service=agent.name, conversation_id=job.conversation_id)
    return Failed(code=ErrorCode.AGENT_ERROR, detail=type(error).__name__)


def _invalid(detail: str) -> Failed:
    return Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail[:1000])
