"""Stores accepted messages, and publishes them until the orchestrator has recorded them.

This is the ticket service's outbox: a message is safe from the moment it is accepted, even if the
bus is down or loses it.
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
from deskhand.infra.bus import Bus, BusUnavailable, TracedEnvelope
from deskhand.infra.store import Database
from deskhand.infra.store.bulk import Bulk
from deskhand.infra.store.tables.intake import intake, receipts
from deskhand.infra.store.tables.orchestrator import trail
from deskhand.shell.batcher import Batcher

RESEND_AFTER = timedelta(seconds=30)
RESEND_PAGE = 256

_RECORDED = exists().where(
    trail.c.conversation_id == intake.c.conversation_id, trail.c.msg_id == intake.c.msg_id
)


class Receipt(NamedTuple):
    """The message that was the first to use an idempotency key."""

    key: str
    fingerprint: str
    msg_id: str
    conversation_id: str


class Submission(NamedTuple):
    """A message to accept, with its receipt if it came with an idempotency key."""

    delivery: TracedEnvelope
    receipt: Receipt | None
    limited_customer: str | None = None
    """The customer against whose cap it counts."""


class Intake:
    """Commits accepted messages in batches, publishes them, and resends those not yet recorded."""

    def __init__(
        self, database: Database, bus: Bus, reply_limit: ReplyLimit, *, sender: str
    ) -> None:
        self._reply_limit = reply_limit
        self._database = database
        self._bus = bus
        self._ours = intake.c.sender == sender
        self._add_messages = Bulk.insert(database, intake)
        self._add_receipts = Bulk.insert(database, receipts)
        self._store = Batcher(self._store_batch)
        self._stored = self._storing = 0
        self._counting = asyncio.Lock()  # no commit may fall between a count and its use
        self._unpublished: list[TracedEnvelope] = []
        self._has_unpublished = asyncio.Event()
        self._behind = True  # an earlier process may have died with messages unsent

    @property
    def backlog(self) -> int:
        """The number of messages that await the orchestrator. Other replicas' lag by a second."""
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
            await self._has_unpublished.wait()
            self._has_unpublished.clear()
            deliveries, self._unpublished = self._unpublished, []
            try:
                await self._bus.send(deliveries)
            except BusUnavailable:
                self._behind = True

    async def sweep(self) -> None:
        """Delete what has been recorded, and publish again what may not have arrived."""
        if not await self._count():
            self._behind = False
            return
        async with self._database.transaction() as connection:
            deleted = await connection.execute(delete(intake).where(self._ours, _RECORDED))
        self._stored -= deleted.rowcount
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
        """Publish the due messages again, with a backoff as long as their age."""
        last = ""
        while page := await unrecorded_messages(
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
            deliveries = await self._apply_reply_limit(connection, new)
            rows = [
                {
                    "msg_id": envelope.msg_id,
                    "conversation_id": envelope.conversation_id,
                    "sender": envelope.sender,
                    "envelope": envelope.for_storage(),
                    "traceparent": traceparent,
                    "resend_at": resend_at,
                }
                for envelope, traceparent in deliveries
            ]
            await self._add_messages(connection, rows)
        self._stored += len(deliveries)
        self._unpublished += deliveries
        self._has_unpublished.set()
        return earlier

    async def _apply_reply_limit(
        self, connection: AsyncConnection, submissions: Sequence[Submission]
    ) -> list[TracedEnvelope]:
        customers = [
            submission.limited_customer for submission in submissions if submission.limited_customer
        ]
        within = iter(await self._reply_limit.admit(connection, customers) if customers else ())
        return [
            _marked_over_limit(delivery) if limited_customer and not next(within) else delivery
            for delivery, _, limited_customer in submissions
        ]

    async def _claim(
        self, connection: AsyncConnection, claims: Sequence[Receipt]
    ) -> dict[str, Receipt]:
        """Claim these keys in sorted order, against deadlocks, and return who holds each."""
        if not claims:
            return {}
        await self._add_receipts(connection, [claim._asdict() for claim in sorted(claims)])
        keys = self._database.among(receipts.c.key, (claim.key for claim in claims))
        rows = await connection.execute(select(receipts).where(keys))
        return {row.key: Receipt(*row) for row in rows}


def _marked_over_limit(delivery: TracedEnvelope) -> TracedEnvelope:
    wrote = delivery.envelope.payload
    assert isinstance(wrote, CustomerWrote)
    marked = wrote.model_copy(update={"cues": (*wrote.cues, Cue.OVER_CAP)})
    return delivery._replace(envelope=delivery.envelope.model_copy(update={"payload": marked}))


async def unrecorded_messages(
    database: Database, condition: ColumnElement[bool], *, limit: int | None = None
) -> list[TracedEnvelope]:
    """Return the accepted messages that the orchestrator has not recorded, oldest first."""
    query = select(intake.c.envelope, intake.c.traceparent).where(condition, ~_RECORDED)
    async with database.read() as connection:
        rows = await connection.execute(query.order_by(intake.c.msg_id).limit(limit))
    return [TracedEnvelope(Envelope.model_validate_json(text), parent) for text, parent in rows]


async def unrecorded_tickets(
    database: Database, condition: ColumnElement[bool], *, limit: int
) -> list[str]:
    """Return the ids of the tickets that have unrecorded messages, newest first."""
    query = select(intake.c.conversation_id).where(condition, ~_RECORDED).distinct()
    async with database.read() as connection:
        ids = await connection.scalars(query.order_by(intake.c.conversation_id.desc()).limit(limit))
    return list(ids)
