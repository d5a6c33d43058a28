"""Loads the demo, unless the database is a real installation's."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Case, Order
from deskhand.contracts.ids import LESSON
from deskhand.features.demo.content import KINDS, demo_documents, is_demo_document
from deskhand.features.demo.state import DemoState, lock_state, read_state, write_state
from deskhand.infra.settings import SetupError
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.content import collections, documents

FEW = 5
"""How many documents may be added to a running demo, to try them, before it is no demo any more."""
IN_REAL_USE = (
    "This database holds your own documents, and the demo's answers must not reach your "
    "customers. To use your documents, run `deskhand up` with no --demo and no DESKHAND_DEMO. "
    "To try the demo, give it a folder of its own: deskhand up --demo --data-dir demo-data"
)


async def load_demo(database: Database) -> None:
    """Store the demo's documents, and leave whatever the user has changed as it is.

    An article or a past ticket that they deleted from the demo stays deleted. Raises SetupError.
    """
    async with database.transaction() as connection:
        state = await lock_state(database, connection)
        if await _is_in_real_use(connection, state):
            raise SetupError(IN_REAL_USE)
        is_new = not (state and state.loaded)
        for kind in KINDS:
            if is_new or kind in (Case, Order):
                collection, ours = Collection(database, kind), demo_documents(kind)
                stored = await collection.read(connection, ours)
                theirs = {document.id for document in stored if not is_demo_document(document)}
                await collection.write(connection, [ours[k] for k in ours if k not in theirs])
                if is_new:
                    await collection.begin_generation(connection)
        await write_state(database, connection, await _current_state(connection))


async def accept_additions(database: Database) -> None:
    """Record that all that is stored by now was added to a running demo."""
    async with database.read() as connection:
        if await read_state(connection) == await _current_state(connection):
            return
    async with database.transaction() as connection:
        if (state := await lock_state(database, connection)) and state.loaded:
            await write_state(database, connection, await _current_state(connection))


async def is_in_real_use(database: Database) -> bool:
    """Return whether the user has stored more than a few documents, or any while no demo ran."""
    async with database.read() as connection:
        return await _is_in_real_use(connection, await read_state(connection))


async def _is_in_real_use(connection: AsyncConnection, state: DemoState | None) -> bool:
    count = 0
    for kind in KINDS:
        query = select(documents.c.content, documents.c.revision).where(
            documents.c.collection == kind.collection, documents.c.content.is_not(None)
        )
        if state:  # reviews in the demo leave lessons too
            query = query.where(~documents.c.id.startswith(LESSON))
        accepted = state.revisions.get(kind.collection, 0) if state else 0
        rows = await connection.execute(query.limit(len(demo_documents(kind)) + FEW + 1))
        for content, revision in rows.all():
            if not is_demo_document(kind.model_validate_json(content)):
                count += 1
                if count > FEW or revision > accepted:
                    return True
    return False


async def _current_state(connection: AsyncConnection) -> DemoState:
    query = select(collections.c.name, collections.c.revision).where(
        collections.c.name.in_([kind.collection for kind in KINDS])
    )
    rows = await connection.execute(query)
    return DemoState(loaded=True, revisions={row.name: row.revision for row in rows})
