"""Records which reviewer is working on which ticket."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, select

from deskhand.infra.store import Database
from deskhand.infra.store.tables.review import review_claims

_CLAIM = review_claims.c


class ReviewClaims:
    """Expiring claims on tickets.

    A claim only saves duplicate work: `TicketService` is what guarantees that one decision takes
    effect.
    """

    def __init__(self, database: Database, *, seconds: float) -> None:
        self._database = database
        self.seconds = seconds

    async def take(self, ticket_id: str, reviewer: str, *, from_anyone: bool = False) -> str:
        """Take or renew the claim unless another has it, and return who has it now."""
        now = datetime.now(UTC)
        ours = {"reviewer": reviewer, "expires_at": now + timedelta(seconds=self.seconds)}
        free = (_CLAIM.reviewer == reviewer) | (_CLAIM.expires_at <= now)
        claim = (
            self._database.insert(review_claims)
            .values(ticket_id=ticket_id, **ours)
            .on_conflict_do_update(
                index_elements=[_CLAIM.ticket_id], set_=ours, where=None if from_anyone else free
            )
        )
        holder = select(_CLAIM.reviewer).where(_CLAIM.ticket_id == ticket_id)
        async with self._database.transaction() as connection:
            await connection.execute(claim)
            return str(await connection.scalar(holder))

    async def release(self, ticket_id: str, reviewer: str) -> None:
        """Release the reviewer's claim.

        Expired claims are deleted too, so the table stays small.
        """
        ours = (_CLAIM.ticket_id == ticket_id) & (_CLAIM.reviewer == reviewer)
        expired = _CLAIM.expires_at <= datetime.now(UTC)
        async with self._database.transaction() as connection:
            await connection.execute(delete(review_claims).where(ours | expired))

    async def current(self) -> dict[str, str]:
        """Return the reviewer who holds each claimed ticket, by ticket id."""
        query = select(_CLAIM.ticket_id, _CLAIM.reviewer)
        async with self._database.read() as connection:
            rows = await connection.execute(query.where(_CLAIM.expires_at > datetime.now(UTC)))
        return {row.ticket_id: row.reviewer for row in rows}
