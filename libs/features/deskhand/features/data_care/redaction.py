"""Finds the other customers' tickets that quote erased past tickets, and rewrites them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from enum import Enum, auto
from functools import partial
from itertools import batched

from pydantic_core import from_json, to_json
from sqlalchemy import Column, bindparam, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.enums import Stage, Status
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.features.data_care.copied_text import Bigram, ErasedText, bigrams
from deskhand.features.data_care.erased_resolutions import ErasedResolutions
from deskhand.features.data_care.quotations import (
    Node,
    customer_text,
    quotes_erased,
    redact,
    redact_copies,
    resolutions_in,
)
from deskhand.features.data_care.ticket_rows import BATCH, findings_of, lessons_of
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.content import documents
from deskhand.infra.store.tables.deliveries import deliveries
from deskhand.infra.store.tables.orchestrator import tickets, trail
from deskhand.infra.store.tables.review import findings

REWRITE_BATCH = 20
"""Tickets in one transaction. Their whole trails are in memory, and on SQLite writers wait."""

# All that a ticket's state quotes came in a message like one of these.
_MAY_QUOTE = trail.c.envelope.contains('"kind":"similar_found"') | trail.c.envelope.contains(
    '"source":"history"'
)


class RedactionResult(Enum):
    """What a redaction has found."""

    NOTHING = auto()
    QUOTATIONS = auto()
    """They are redacted, or will be once their tickets are at rest."""
    COPIES = auto()
    """Lessons had copied them, and are now erased too. Any ticket may quote those."""


class Redaction:
    """Redacts from other tickets the past tickets that are deleted under one pseudonym."""

    def __init__(self, database: Database, pseudonym: str) -> None:
        self._database = database
        self._history = Collection(database, PastTicket)
        self._pseudonym = pseudonym
        self._resolutions = ErasedResolutions(database, pseudonym)
        self._compared: set[Bigram] = set()
        self._in_articles: set[Bigram] = set()

    async def run(self, *, since: datetime | None) -> RedactionResult:
        """Search all tickets, or those that have changed `since` or are in flight."""
        if not (erased := await self._history.deleted_under(self._pseudonym)):
            return RedactionResult.NOTHING
        fragments = [
            start + to_json(key) for key in erased for start in (b'"id":', b'"citations":[')
        ]
        found = await DeadLetters(self._database).remove_containing(fragments) > 0
        originals = await self._resolutions.by_id()
        async for ids in self._tickets(since):
            quoting = await self._quoting(ids, erased, originals)
            await self._compare_with_articles(set[str]().union(*quoting.values()))
            for batch in batched(sorted(quoting), REWRITE_BATCH, strict=False):
                await self._rewrite({key: quoting[key] for key in batch}, erased)
                found = True
        if await self._history.deleted_under(self._pseudonym) - erased:
            return RedactionResult.COPIES
        return RedactionResult.QUOTATIONS if found else RedactionResult.NOTHING

    async def _tickets(self, since: datetime | None) -> AsyncIterator[Sequence[str]]:
        query = select(tickets.c.id)
        if since:  # the statuses are named so that the index on them serves
            recent = tickets.c.status.in_(list(Status)) & (tickets.c.updated_at >= since)
            either = query.where(tickets.c.due_at.is_not(None)).union(query.where(recent))
            async with self._database.read() as connection:
                ids = (await connection.scalars(either)).all()
            for chunk in batched(ids, BATCH, strict=False):
                yield chunk
            return
        last = None
        while True:
            page = query.where(tickets.c.id > last if last else true()).order_by(tickets.c.id)
            async with self._database.read() as connection:
                ids = (await connection.scalars(page.limit(BATCH))).all()
            if not ids:
                return
            yield ids
            last = ids[-1]

    async def _quoting(
        self, ids: Sequence[str], erased: set[str], originals: Mapping[str, str]
    ) -> dict[str, set[str]]:
        """Return the tickets with something to redact, each with the resolutions that it had."""
        query = select(trail.c.conversation_id, trail.c.envelope).where(
            self._database.among(trail.c.conversation_id, ids), _MAY_QUOTE
        )
        async with self._database.read() as connection:
            rows = await connection.execute(query)
        quoting = defaultdict[str, set[str]](set)
        for key, text in rows:
            if quotes_erased(message := from_json(text), erased):
                quoting[key] |= resolutions_in(message, erased, originals)
        return quoting

    async def _compare_with_articles(self, resolutions: set[str]) -> None:
        """Note which of their words are an article's, and so were never one customer's."""
        wanted = set[Bigram]().union(*map(bigrams, resolutions)) - self._compared
        self._compared |= wanted
        articles, after = Collection(self._database, Article), None
        while wanted and (page := await articles.page(after=after, limit=BATCH)):
            text = "\n".join(f"{one.title}\n{one.body}\n{one.url or ''}" for one in page)
            self._in_articles |= wanted & await asyncio.to_thread(bigrams, text)
            after = page[-1].id

    async def _rewrite(self, quoted: Mapping[str, set[str]], erased: set[str]) -> None:
        """Redact these tickets, with their trails, deliveries, lessons and findings.

        A ticket in flight is left for a later search: its next step needs the evidence.
        """
        ours = self._database.among(tickets.c.id, quoted)
        at_rest = tickets.c.stage.in_([stage for stage in Stage if stage.at_rest])
        # The new version locks the row, and makes an orchestrator that has read it read it again.
        in_order = (
            select(tickets.c.id).where(ours, at_rest).order_by(tickets.c.id).with_for_update()
        )
        claim = (
            update(tickets).where(tickets.c.id.in_(in_order)).values(version=tickets.c.version + 1)
        )
        async with self._database.transaction() as connection:
            claimed = (await connection.scalars(claim.returning(tickets.c.id))).all()
            edited = partial(_editing_json, self._database, connection, claimed)
            async with (
                edited(tickets.c.state, by=tickets.c.id) as states,
                edited(trail.c.envelope, by=trail.c.conversation_id) as messages,
                edited(deliveries.c.body, by=deliveries.c.ticket_id) as events,
            ):
                for key, [state] in states.items():
                    redact(state, messages[key], events[key], erased)
                    if resolutions := quoted[key]:
                        shared = self._in_articles | bigrams(customer_text(state))
                        text = ErasedText(resolutions, shared)
                        redact_copies([state, messages[key], events[key]], text)
                        await self._erase_lessons(connection, key, resolutions, text)
                        await _redact_findings(connection, key, text)

    async def _erase_lessons(
        self, connection: AsyncConnection, ticket_id: str, resolutions: set[str], text: ErasedText
    ) -> None:
        """Erase the ticket's lessons that copy an erased resolution.

        Sending a draft from a past ticket teaches its resolution, as it was or edited.
        """
        query = select(documents.c.content).where(
            documents.c.collection == PastTicket.collection, lessons_of([ticket_id])
        )
        lessons = map(PastTicket.model_validate_json, filter(None, await connection.scalars(query)))
        copies = [
            lesson.id
            for lesson in lessons
            if (taught := lesson.resolution)
            and (taught in resolutions or text.redact(taught) != taught)
        ]
        if copies:
            await self._resolutions.remove_past_tickets(connection, documents.c.id.in_(copies))


async def _redact_findings(connection: AsyncConnection, ticket_id: str, text: ErasedText) -> None:
    """Redact the ticket's findings, whose reasons quote the reply."""
    for row in await connection.execute(select(findings).where(findings_of([ticket_id]))):
        redact_copies(finding := from_json(row.finding), text)
        this_row = update(findings).where(findings.c.id == row.id)
        await connection.execute(this_row.values(finding=to_json(finding).decode()))


@asynccontextmanager
async def _editing_json(
    database: Database,
    connection: AsyncConnection,
    ticket_ids: Sequence[str],
    column: Column[str],
    *,
    by: Column[str],
) -> AsyncIterator[defaultdict[str, list[Node]]]:
    """Yield a column's parsed JSON, grouped `by` ticket id, and store what the block changes."""
    keys = {f"its_{key.name}": key for key in column.table.primary_key}
    query = select(by, column, *keys.values()).where(database.among(by, ticket_ids))
    rows = [(row, from_json(row[1])) for row in await connection.execute(query)]
    values = defaultdict[str, list[Node]](list)
    for row, value in rows:
        values[row[0]].append(value)
    yield values
    changes = [
        {column.name: after, **dict(zip(keys, key, strict=True))}
        for (_, before, *key), value in rows
        if (after := to_json(value).decode()) != before
    ]
    if changes:
        this_row = (key == bindparam(name) for name, key in keys.items())
        await connection.execute(update(column.table).where(*this_row), changes)
