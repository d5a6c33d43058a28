"""How a shadow's answers compare with those that tickets really got."""

import statistics
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple, Self

from sqlalchemy import delete, select

from deskhand.contracts.base import Contract
from deskhand.contracts.controls import Rollout
from deskhand.infra.store import Database
from deskhand.infra.store.bulk import Bulk
from deskhand.infra.store.tables.controls import observations

LATEST_TASKS = 1_000
KEPT = timedelta(days=30)
CONFIDENT = 0.7


class Observation(NamedTuple):
    """A task as it was copied to a shadow, or an answer to it."""

    task_id: str
    agent: str
    kind: Literal["task", "answer"]
    at: datetime
    due_at: datetime | None = None
    gist: str | None = None
    """A digest of what the answer comes to. None if the agent failed."""
    confidence: float | None = None


class Performance(Contract):
    errors: int
    """Tasks that it failed, or had not answered by their deadline."""
    p50_seconds: float | None
    p95_seconds: float | None

    @classmethod
    def of(cls, seconds: Sequence[float], *, errors: int) -> Self:
        """Summarise the `seconds` from each task that an agent answered to its answer."""
        return cls(
            errors=errors,
            p50_seconds=statistics.median(seconds) if seconds else None,
            p95_seconds=sorted(seconds)[int(0.95 * len(seconds))] if seconds else None,
        )


class ShadowComparison(Contract):
    """Over the latest 1,000 tasks that the candidate got as a shadow."""

    tasks: int
    compared: int
    """Tasks that both answered."""
    agreement: float | None
    """The share of those on which they agree."""
    conflicts: int
    """Tasks on which they disagree though neither is in doubt."""
    current: Performance
    candidate: Performance


class Observations:
    """Stores the tasks and answers by which shadows are compared."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, new: Sequence[Observation]) -> None:
        insert = Bulk.insert(self._database, observations)
        in_order = sorted(new, key=lambda seen: seen[:3])  # so that replicas cannot deadlock
        async with self._database.transaction() as connection:
            await insert(connection, [seen._asdict() for seen in in_order])

    async def prune(self) -> None:
        old = observations.c.at < datetime.now(UTC) - KEPT
        async with self._database.transaction() as connection:
            await connection.execute(delete(observations).where(old))

    async def compare(self, rollout: Rollout) -> ShadowComparison:
        seen = observations.c
        latest = select(observations).where(seen.agent == rollout.agent, seen.kind == "task")
        async with self._database.read() as connection:
            rows = await connection.execute(latest.order_by(seen.at.desc()).limit(LATEST_TASKS))
            tasks = [Observation(*row) for row in rows]
            ids = self._database.among(seen.task_id, (task.task_id for task in tasks))
            rows = await connection.execute(select(observations).where(ids))
        answers = [Observation(*row) for row in rows if row.kind == "answer"]
        return compare(rollout, tasks, answers, datetime.now(UTC))


def compare(
    rollout: Rollout, tasks: Sequence[Observation], answers: Sequence[Observation], now: datetime
) -> ShadowComparison:
    """Compare a shadow's answers to these tasks with those of the agent that it replaces."""
    current, candidate = (
        {answer.task_id: answer for answer in answers if answer.agent == agent}
        for agent in (rollout.replaces, rollout.agent)
    )
    both = ((current[key], candidate[key]) for key in current.keys() & candidate.keys())
    pairs = [(ours, theirs) for ours, theirs in both if ours.gist and theirs.gist]
    differing = [pair for pair in pairs if pair[0].gist != pair[1].gist]
    return ShadowComparison(
        tasks=len(tasks),
        compared=len(pairs),
        agreement=round(1 - len(differing) / len(pairs), 4) if pairs else None,
        conflicts=sum(all(map(_is_confident, pair)) for pair in differing),
        current=_performance(tasks, current, now),
        candidate=_performance(tasks, candidate, now),
    )


def _is_confident(answer: Observation) -> bool:
    return answer.confidence is None or answer.confidence >= CONFIDENT


def _performance(
    tasks: Sequence[Observation], answers: dict[str, Observation], now: datetime
) -> Performance:
    errors, seconds = 0, []
    for task in tasks:
        answer = answers.get(task.task_id)
        if answer and answer.gist:
            seconds.append((answer.at - task.at).total_seconds())
        elif answer or (task.due_at and task.due_at < now):
            errors += 1
    return Performance.of(seconds, errors=errors)
