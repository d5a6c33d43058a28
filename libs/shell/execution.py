"""Calls an agent's own code, and turns whatever it does into valid messages."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, cast

import structlog
from pydantic import ValidationError

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.model import describe
from deskhand.contracts.payloads import Failed, Task
from deskhand.contracts.vocabulary import ErrorCode
from deskhand.shell.jobs import Consult, Job, Outcome, Propose
from deskhand.shell.service import being_cancelled
from deskhand.store import StoreUnavailable

if TYPE_CHECKING:
    from deskhand.shell.agent import Agent

log = structlog.get_logger()


async def execute(agent: "Agent[Any]", jobs: Sequence[Job[Task]]) -> list[Outcome]:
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
        if isinstance(error, ValidationError):
            return [_invalid(describe(error.errors()))]
        log.exception("agent raised", service=agent.name, conversation_id=jobs[0].conversation_id)
        return [Failed(code=ErrorCode.AGENT_ERROR, detail=type(error).__name__)]
    declined = Failed(code=ErrorCode.DECLINED, detail=f"{agent.name} does not do this task")
    return [next(in_order) if fit else declined for fit in fits]


def replies(sender: str, request: Envelope, last: Envelope, outcome: Outcome) -> list[Envelope]:
    """What to send for an outcome. One that breaks the contract becomes `Failed`."""
    now, expected = datetime.now(UTC), cast(Task, request.payload).answers
    try:
        if isinstance(outcome, Consult):
            return [request.consult(*outcome, sender=sender, now=now, last=last)]
        answer, *changes = outcome if isinstance(outcome, Propose) else [outcome]
        if isinstance(answer, (*expected, Failed)):
            said = [answer] if request.on_behalf_of else [*changes, answer]  # advice comes alone
            return [request.answer(payload, sender=sender, now=now, last=last) for payload in said]
        names = " or ".join(kind.__name__ for kind in expected)
        failure = _invalid(f"payload: expected {names}, got {type(answer).__name__}")
    except ValidationError as error:
        failure = _invalid(describe(error.errors()))
    return [request.answer(failure, sender=sender, now=now, last=last)]


def _invalid(detail: str) -> Failed:
    return Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail[:1000])
