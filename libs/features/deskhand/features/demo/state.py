"""Whether a database holds the demo."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Document, Order
from deskhand.features.demo.content import CUSTOMER_OF_ORDER
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection, next_revision, pseudonym
from deskhand.infra.store.tables.content import documents


class DemoState(Document):
    collection = "demo_state"

    id: str = "state"
    loaded: bool
    revisions: dict[str, int] = {}  # noqa: RUF012
    """By collection: the latest revision that was stored while the demo ran."""


async def holds_demo(database: Database) -> bool:
    async with database.read() as connection:
        state = await read_state(connection)
    return state is not None and state.loaded


async def read_state(connection: AsyncConnection) -> DemoState | None:
    """Return the demo's state, or None if it has never been loaded.

    Version 0.1 kept no state. Its demo is known by its orders, even deleted ones: unlike the
    articles, they are in no file that a user could have imported.
    """
    ours = documents.c.collection == DemoState.collection
    if content := await connection.scalar(select(documents.c.content).where(ours)):
        return DemoState.model_validate_json(content)
    orders = await connection.execute(
        select(documents.c.id, documents.c.owner).where(
            documents.c.collection == Order.collection, documents.c.id.in_(CUSTOMER_OF_ORDER)
        )
    )
    for order_id, owner in orders.all():
        if owner in (customer := CUSTOMER_OF_ORDER[order_id], pseudonym(customer)):
            return DemoState(loaded=True)
    return None


async def lock_state(database: Database, connection: AsyncConnection) -> DemoState | None:
    """Read the state, and make every other process that locks it wait for the commit."""
    await next_revision(database, connection, DemoState.collection)
    return await read_state(connection)


async def write_state(database: Database, connection: AsyncConnection, state: DemoState) -> None:
    await Collection(database, DemoState).write(connection, [state])
