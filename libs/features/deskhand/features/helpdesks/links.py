"""Stores which ticket stands for which conversation in a helpdesk."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from deskhand.contracts.ids import new_id
from deskhand.infra.store import Database
from deskhand.infra.store.tables.deliveries import helpdesk_links as links


class HelpdeskLink(NamedTuple):
    helpdesk: str
    reference: str
    """The helpdesk's id of the conversation."""
    generation: int
    """A conversation gets a new ticket when its last one cannot go on."""
    ticket_id: str


class HelpdeskLinks:
    """The stored links between one helpdesk's conversations and tickets."""

    def __init__(self, database: Database, helpdesk: str) -> None:
        self._database = database
        self._helpdesk = helpdesk

    async def of_conversation(self, reference: str) -> list[HelpdeskLink]:
        """Return a conversation's links, the current one last."""
        return await self._find(links.c.reference == reference)

    async def of_ticket(self, ticket_id: str) -> HelpdeskLink | None:
        return next(iter(await self._find(links.c.ticket_id == ticket_id)), None)

    async def add(self, reference: str, *, after: HelpdeskLink | None) -> HelpdeskLink:
        """Reserve a ticket's id. All who ask at once get the same."""
        generation = after.generation + 1 if after else 1
        link = HelpdeskLink(self._helpdesk, reference, generation, new_id())
        claim = self._database.insert(links).values(link._asdict()).on_conflict_do_nothing()
        async with self._database.transaction() as connection:
            if (await connection.execute(claim)).rowcount:
                return link
        return (await self.of_conversation(reference))[-1]

    async def _find(self, condition: ColumnElement[bool]) -> list[HelpdeskLink]:
        query = select(links).where(links.c.helpdesk == self._helpdesk, condition)
        async with self._database.read() as connection:
            rows = await connection.execute(query.order_by(links.c.generation))
        return [HelpdeskLink(*row) for row in rows]
