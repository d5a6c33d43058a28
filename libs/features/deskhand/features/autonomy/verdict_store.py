"""Stores verdicts, and keeps an AutonomyState up to date with them."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from pydantic import TypeAdapter
from sqlalchemy import bindparam, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.base import Contract
from deskhand.contracts.facts import Verdict
from deskhand.contracts.ids import new_id
from deskhand.contracts.payloads import DraftScored
from deskhand.features.autonomy.state import AutonomyState
from deskhand.infra.store import Database
from deskhand.infra.store.documents import next_revision
from deskhand.infra.store.tables.orchestrator import outcomes

_NEWER = (
    select(outcomes)
    .where(outcomes.c.revision > bindparam("after"))
    .order_by(outcomes.c.revision, outcomes.c.id)
)


class _Answers(Contract):
    """Further answers that were sent under a proof, by article, to set complaints against."""

    sent: tuple[tuple[str | None, int], ...]


_ENTRY = TypeAdapter[Verdict | _Answers](Verdict | _Answers)


class VerdictStore:
    """Writes verdicts to the database, and reads them into `state` in one order."""

    def __init__(self, database: Database, max_error: float) -> None:
        self._database = database
        self.state = AutonomyState(max_error)
        self._revision = 0
        self._reading = asyncio.Lock()

    async def write(self, connection: AsyncConnection, scored: Sequence[DraftScored]) -> None:
        revision = await next_revision(self._database, connection, outcomes.name)
        rows = [
            {"id": entry.sample, "revision": revision, "outcome": entry.verdict.model_dump_json()}
            for entry in scored
        ]
        await connection.execute(self._database.insert(outcomes).on_conflict_do_nothing(), rows)

    async def write_answers(
        self, connection: AsyncConnection, by_article: Mapping[str | None, int]
    ) -> None:
        revision = await next_revision(self._database, connection, outcomes.name)
        entry = _Answers(sent=tuple(by_article.items())).model_dump_json()
        await connection.execute(
            insert(outcomes).values(id=new_id(), revision=revision, outcome=entry)
        )

    async def catch_up(self) -> AutonomyState:
        """Take in all that is committed. Every reader takes the verdicts in one order."""
        async with self._reading:
            async with self._database.read() as connection:
                rows = (await connection.execute(_NEWER, {"after": self._revision})).all()
            for revision, together in groupby(rows, attrgetter("revision")):
                for row in together:
                    if isinstance(entry := _ENTRY.validate_json(row.outcome), Verdict):
                        self.state.add(entry)
                    else:
                        self.state.complaints.count_answers(entry.sent)
                self._revision = revision
                await asyncio.sleep(0)  # a first read can be of years of reviews
        return self.state
