"""The desk's outbox. A row stays until the orchestrator has its message in the trail.

So a message is safe from the moment it is accepted, even if the bus is down or loses it.
"""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, NoReturn

from sqlalchemy import ColumnElement, delete, exists, func, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.enums import Cue
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import CustomerWrote
from deskhand.features.tickets.reply_limit import ReplyLimit
from deskhand.infra.bus import Bus, BusUnavailable, Delivery
from deskhand.infra.store import Database
from deskhand.infra.store.bulk import Bulk
from deskhand.infra.store.tables.intake import intake, receipts
from deskhand.infra.store.tables.orchestrator import trail
from deskhand.shell.batcher import Batcher

RESEND_AFTER = timedelta(seconds=30)
RESEND_PAGE = 256

_HEARD = exists().where(
    trail.c.conversation_id == intake.c.conversation_id, trail.c.msg_id == intake.c.msg_id
)


class Receipt(NamedTuple):
    """Says which message was the first to use a key."""

    key: str
    fingerprint: str
    msg_id: str
    conversation_id: str


class Submission(NamedTuple):
    delivery: Delivery
    receipt: Receipt | None
    asker: str | None = None
    """The customer against whose cap it counts."""


class Intake:
    def __init__(self, database: Database, bus: Bus, cap: ReplyLimit, *, sender: str) -> None:
        self._cap = cap
        self._database = database
        self._bus = bus
        self._ours = intake.c.sender == sender
        self._add_messages = Bulk.insert(database, intake)
        self._add_receipts = Bulk.insert(database, receipts)
        self._store = Batcher(self._store_batch)
        self._stored = self._storing = 0
        self._counting = asyncio.Lock()  # no commit may fall between a count and its use
        self._fresh: list[Delivery] = []
        self._has_fresh = asyncio.Event()
        self._behind = True  # an earlier process may have died with messages unsent

    @property
    def backlog(self) -> int:
        """How many messages wait for the orchestrator. Other replicas' are a second behind."""
        return self._stored + self._storing

    async def accept(self, submission: Submission) -> Receipt | None:
        """Store a message durably and return None, or return the receipt that had its key first."""
        self._storing += 1
        try:
            return await self._store(submission)
        finally:
            self._storing -= 1

    async def receipt(self, key: str) -> Receipt | None:
        async with self._database.read() as connection:
            row = (await connection.execute(select(receipts).where(receipts.c.key == key))).first()
        return Receipt(*row) if row else None

    async def relay(self) -> NoReturn:
        """Publish messages as they are accepted."""
        while True:
            await self._has_fresh.wait()
            self._has_fresh.clear()
            fresh, self._fresh = self._fresh, []
            try:
                await self._bus.send(fresh)
            except BusUnavailable:
                self._behind = True

    async def sweep(self) -> None:
        """Forget what has been heard, and publish again what may not have arrived."""
        if not await self._count():
            self._behind = False
            return
        async with self._database.transaction() as connection:
            heard = await connection.execute(delete(intake).where(self._ours, _HEARD))
        self._stored -= heard.rowcount
        behind, self._behind = self._behind, False
        try:
            await self._resend(true() if behind else intake.c.resend_at <= datetime.now(UTC))
        except Exception:
            self._behind |= behind
            raise

    async def _count(self) -> int:
        async with self._counting, self._database.read() as connection:
            self._stored = await connection.scalar(select(func.count()).where(self._ours)) or 0
        return self._stored

    async def _resend(self, due: ColumnElement[bool]) -> None:
        """Each wait is as long as all before it, so a long backlog is not sent over and over."""
        last = ""
        while page := await unheard(
            self._database,
            self._ours & due & (intake.c.msg_id > last),
            limit=RESEND_PAGE,
        ):
            await self._bus.send(page)
            now = datetime.now(UTC)
            resend_at = now + max(RESEND_AFTER, now - page[0].envelope.timestamp)
            ids = [delivery.envelope.msg_id for delivery in page]
            async with self._database.transaction() as connection:
                await connection.execute(
                    update(intake)
                    .where(self._database.among(intake.c.msg_id, ids))
                    .values(resend_at=resend_at)
                )
            last = ids[-1]

    async def _store_batch(self, submissions: Sequence[Submission]) -> list[Receipt | None]:
        resend_at = datetime.now(UTC) + RESEND_AFTER
        async with self._counting, self._database.transaction() as connection:
            first = await self._claim(connection, [s.receipt for s in submissions if s.receipt])
            earlier = [
                first[receipt.key] if receipt and first[receipt.key] != receipt else None
                for _, receipt, _ in submissions
            ]
            new = [s for s, other in zip(submissions, earlier, strict=True) if not other]
            fresh = await self._capped(connection, new)
            rows = [
                {
                    "msg_id": envelope.msg_id,
                    "conversation_id": envelope.conversation_id,
                    "sender": envelope.sender,
                    "envelope": envelope.for_storage(),
                    "traceparent": traceparent,
                    "resend_at": resend_at,
                }
                for envelope, traceparent in fresh
            ]
            await self._add_messages(connection, rows)
        self._stored += len(fresh)
        self._fresh += fresh
        self._has_fresh.set()
        return earlier

    async def _capped(
        self, connection: AsyncConnection, submissions: Sequence[Submission]
    ) -> list[Delivery]:
        askers = [submission.asker for submission in submissions if submission.asker]
        within = iter(await self._cap.admit(connection, askers) if askers else ())
        return [
            _over_cap(delivery) if asker and not next(within) else delivery
            for delivery, _, asker in submissions
        ]

    async def _claim(
        self, connection: AsyncConnection, claims: Sequence[Receipt]
    ) -> dict[str, Receipt]:
        """Who holds each key now. Sorted, so that two replicas cannot deadlock."""
        if not claims:
            return {}
        await self._add_receipts(connection, [claim._asdict() for claim in sorted(claims)])
        keys = self._database.among(receipts.c.key, (claim.key for claim in claims))
        rows = await connection.execute(select(receipts).where(keys))
        return {row.key: Receipt(*row) for row in rows}


def _over_cap(delivery: Delivery) -> Delivery:
    wrote = delivery.envelope.payload
    assert isinstance(wrote, CustomerWrote)
    marked = wrote.model_copy(update={"cues": (*wrote.cues, Cue.OVER_CAP)})
    return delivery._replace(envelope=delivery.envelope.model_copy(update={"payload": marked}))


async def unheard(
    database: Database, condition: ColumnElement[bool], *, limit: int | None = None
) -> list[Delivery]:
    """Accepted messages that the orchestrator has not recorded, oldest first."""
    query = select(intake.c.envelope, intake.c.traceparent).where(condition, ~_HEARD)
    async with database.read() as connection:
        rows = await connection.execute(query.order_by(intake.c.msg_id).limit(limit))
    return [Delivery(Envelope.model_validate_json(text), parent) for text, parent in rows]


async def unheard_tickets(
    database: Database, condition: ColumnElement[bool], *, limit: int
) -> list[str]:
    """The ids of the tickets that have such messages, newest first."""
    query = select(intake.c.conversation_id).where(condition, ~_HEARD).distinct()
    async with database.read() as connection:
        ids = await connection.scalars(query.order_by(intake.c.conversation_id.desc()).limit(limit))
    return list(ids)
