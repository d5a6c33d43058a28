"""What sampled checks held against replies that were sent. The review service writes them."""

from collections.abc import Sequence

from pydantic import AwareDatetime
from sqlalchemy import func, select, update

from deskhand.contracts.base import Contract
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.review import findings


class Finding(Contract):
    id: str
    ticket_id: str
    summary: str
    reasons: tuple[str, ...]
    found_at: AwareDatetime


class Findings:
    """The stored findings."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, new: Sequence[Finding]) -> None:
        """Store findings. One that is known, dismissed or not, is left as it is."""
        rows = [{"id": f.id, "finding": f.model_dump_json(), "dismissed": False} for f in new]
        async with self._database.transaction() as connection:
            await connection.execute(self._database.insert(findings).on_conflict_do_nothing(), rows)

    async def page(self, *, after: str | None, limit: int) -> list[Finding]:
        """Return findings that are not dismissed, of the oldest tickets first."""
        query = select(findings.c.finding).where(
            ~findings.c.dismissed, findings.c.id > (after or "")
        )
        async with self._database.read() as connection:
            texts = await connection.scalars(query.order_by(findings.c.id).limit(limit))
        return [Finding.model_validate_json(text) for text in texts]

    async def count(self, *, at_most: int) -> int:
        some = select(findings.c.id).where(~findings.c.dismissed).limit(at_most).subquery()
        async with self._database.read() as connection:
            return await connection.scalar(select(func.count()).select_from(some)) or 0

    async def dismiss(self, finding_id: str) -> bool:
        """Dismiss a finding. Return False if there is none, or it was dismissed before."""
        ours = update(findings).where(findings.c.id == finding_id, ~findings.c.dismissed)
        async with self._database.transaction() as connection:
            return bool((await connection.execute(ours.values(dismissed=True))).rowcount)
