"""Takes the demo out of a database, with all that was learnt from it."""

from collections.abc import AsyncIterator, Set

import structlog
from sqlalchemy import ColumnElement, delete, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Article, Document, PastTicket
from deskhand.contracts.ids import AFTER_TRIALS, LESSON
from deskhand.features.demo.content import KINDS, demo_documents, is_demo_action
from deskhand.features.demo.edited import (
    has_demo_text,
    is_demo_sample,
    unquotable,
    without_demo_settings,
)
from deskhand.features.demo.lessons import LessonFilter
from deskhand.features.demo.shop import Booking
from deskhand.features.demo.state import DemoState, holds_demo, lock_state, write_state
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.fitted_models import drop_outdated_fits
from deskhand.infra.store.tables.actions import effects
from deskhand.infra.store.tables.content import documents
from deskhand.infra.store.tables.intake import intake
from deskhand.infra.store.tables.orchestrator import outcomes, tickets, trail

PAGE = 200

log = structlog.get_logger()


async def remove_demo(database: Database) -> None:
    """Return once the database holds nothing of the demo's. Tickets and accounts stay.

    It is one transaction. Of processes that start together, one does it and the others wait.
    """
    if not await holds_demo(database):
        return
    async with database.transaction() as connection:
        state = await lock_state(database, connection)
        if not (state and state.loaded):
            return
        removed = {}
        for kind in KINDS:
            collection = Collection(database, kind)
            stored = await collection.read(connection, demo_documents(kind))
            ours = [document.id for document in stored if is_demo_sample(document)]
            removed[kind.collection] = await collection.remove(connection, documents.c.id.in_(ours))
            await collection.begin_generation(connection)
        internal = await _hide_articles(database, connection)
        unused = await _hide_resolutions(database, connection)
        removed["lessons"] = await _clean_lessons(database, connection, set(internal))
        await drop_outdated_fits(connection)
        await _forget_actions(database, connection)
        await _forget_proof(connection)
        await write_state(database, connection, DemoState(loaded=False))
    log.warning("started without the demo, so its documents and its proof are removed", **removed)
    if internal:
        log.warning("made internal, as they still have the demo's text", articles=internal)
    if unused:
        log.warning("marked held: false, as they still have the demo's text", history=unused)


async def _hide_articles(database: Database, connection: AsyncConnection) -> list[str]:
    """Make internal the user's articles that have the demo's text, and return their ids.

    One that they rewrote stays public, but loses the demo's link.
    """
    hidden: list[str] = []
    async for articles in _pages(connection, Article, true()):
        changed = []
        for article in articles:
            if has_demo_text(article):
                changed.append(unquotable(without_demo_settings(article)))
                hidden.append(article.id)
            elif (url := without_demo_settings(article).url) != article.url:
                changed.append(article.model_copy(update={"url": url}))
        await Collection(database, Article).write(connection, changed)
    return hidden


async def _hide_resolutions(database: Database, connection: AsyncConnection) -> list[str]:
    """Keep from drafts the edited past tickets that have the demo's text, and return their ids."""
    history = Collection(database, PastTicket)
    edited = await history.read(connection, demo_documents(PastTicket))
    hidden = [unquotable(ticket) for ticket in edited if has_demo_text(ticket)]
    await history.write(connection, hidden)
    return [ticket.id for ticket in hidden]


async def _clean_lessons(database: Database, connection: AsyncConnection, hidden: Set[str]) -> int:
    """Return how many were removed. The replies in them are still in their tickets."""
    is_lesson, articles = documents.c.id.startswith(LESSON), demo_documents(Article)
    stored = await Collection(database, Article).read(connection, articles)
    rewritten = {article.id for article in stored} - hidden
    demo = [*articles.values(), *demo_documents(PastTicket).values()]
    lesson_filter = LessonFilter(demo, articles.keys() - rewritten)
    for kind in (Article, PastTicket):
        async for page in _pages(connection, kind, ~is_lesson):
            lesson_filter.keep(it for it in page if kind is PastTicket or it.id not in hidden)
    history, count = Collection(database, PastTicket), 0
    async for lessons in _pages(connection, PastTicket, is_lesson):
        cleaned = {lesson.id: lesson_filter.without_demo(lesson) for lesson in lessons}
        await history.write(connection, list(filter(None, cleaned.values())))
        quoting = [key for key, lesson in cleaned.items() if lesson is None]
        count += await history.remove(connection, documents.c.id.in_(quoting))
    return count


async def _pages[D: Document](
    connection: AsyncConnection, kind: type[D], chosen: ColumnElement[bool]
) -> AsyncIterator[list[D]]:
    query = select(documents.c.content).where(
        documents.c.collection == kind.collection, documents.c.content.is_not(None), chosen
    )
    page = query = query.order_by(documents.c.id).limit(PAGE)
    while found := [kind.model_validate_json(text) for text in await connection.scalars(page)]:
        yield found
        page = query.where(documents.c.id > found[-1].id)


async def _forget_actions(database: Database, connection: AsyncConnection) -> None:
    """Delete the demo shop's actions, which would bar those on a real order with the same id."""
    async for bookings in _pages(connection, Booking, true()):
        keys = [booking.action.key for booking in bookings if is_demo_action(booking.action)]
        await connection.execute(delete(effects).where(effects.c.key.in_(keys)))
    await Collection(database, Booking).remove(connection, true())


async def _forget_proof(connection: AsyncConnection) -> None:
    """Stop the demo's verdicts from counting towards autonomy or trust.

    They are put before the first revision, and the unfinished trials, which would add more, are
    dropped. The user's own cases are tried again.
    """
    await connection.execute(update(outcomes).values(revision=0))
    unfinished = (tickets.c.id < AFTER_TRIALS) & tickets.c.due_at.is_not(None)
    ids = select(tickets.c.id).where(unfinished)
    await connection.execute(delete(trail).where(trail.c.conversation_id.in_(ids)))
    await connection.execute(delete(tickets).where(unfinished))
    await connection.execute(delete(intake).where(intake.c.conversation_id < AFTER_TRIALS))
