"""Marks what a review taught as having held or not, once the customer has had their say."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import PastTicket
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection, next_revision
from deskhand.infra.store.tables.content import documents
from deskhand_orchestrator.change import Change


class LessonOutcomes:
    """The projection that records whether a lesson's reply helped its customer."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._history = Collection(database, PastTicket)

    async def write(self, connection: AsyncConnection, changes: Sequence[Change]) -> None:
        """Set `held` on the lessons.

        A deleted one stays deleted, and an edited one keeps its edits.
        """
        held = {
            after.basis.lesson: after.verdict_of_customer
            for before, _, after, _ in changes
            if after.verdict_of_customer not in (None, before.verdict_of_customer)
            and after.basis
            and after.basis.lesson
        }
        if not held:
            return
        await next_revision(self._database, connection, PastTicket.collection)  # for its lock
        contents = await connection.scalars(
            select(documents.c.content).where(
                documents.c.collection == PastTicket.collection,
                self._database.among(documents.c.id, held),
            )
        )
        lessons = map(PastTicket.model_validate_json, filter(None, contents))
        marked = [lesson.model_copy(update={"held": held[lesson.id]}) for lesson in lessons]
        await self._history.write(connection, marked)
