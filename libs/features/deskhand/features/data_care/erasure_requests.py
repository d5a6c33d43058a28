"""Stores requests to erase a customer, and their progress. `Eraser` carries them out.

The request's one transaction finds all that bears the customer's id. So the id is never stored.
"""

from datetime import UTC, datetime
from typing import Self

from pydantic import AwareDatetime, ConfigDict, model_validator
from pydantic_core import to_json
from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.base import Contract, Identifier
from deskhand.contracts.documents import Case, Order
from deskhand.contracts.ids import new_id
from deskhand.contracts.text import OptionalLabel
from deskhand.features.accounts import AuditLog
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.features.data_care.erased_resolutions import ErasedResolutions
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection, pseudonym
from deskhand.infra.store.erased_tickets import list_as_erased
from deskhand.infra.store.pagination import newest_first
from deskhand.infra.store.tables.content import documents
from deskhand.infra.store.tables.erasures import erasures
from deskhand.infra.store.tables.intake import intake
from deskhand.infra.store.tables.orchestrator import tickets


class NewErasure(Contract):
    model_config = ConfigDict(
        coerce_numbers_to_str=True, json_schema_extra={"examples": [{"customer_id": "c-1042"}]}
    )

    customer_id: OptionalLabel = None
    ticket_id: Identifier | None = None
    """In place of a customer: one ticket, such as one that came with no `customer_id`."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.customer_id) == bool(self.ticket_id):
            raise ValueError("give either customer_id or ticket_id")
        return self


class Erasure(Contract):
    id: str
    requested_by: str
    requested_at: AwareDatetime
    finished_at: AwareDatetime | None
    """Null while there is work left. A late message makes it so again, for a moment."""
    tickets: int
    documents: int
    """Past tickets, cases and orders."""


_COLUMNS = [erasures.c[name] for name in Erasure.model_fields]


class Erasures:
    """Stores and lists the requests for erasure."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def request(self, request: NewErasure, *, by: str) -> Erasure:
        """Store the request, and delete the customer's documents.

        Once this returns, the erasure goes ahead whatever crashes. It cannot be undone.
        """
        customer, now = request.customer_id, datetime.now(UTC)
        mark = pseudonym(customer or f"\0{request.ticket_id}")
        if customer:
            await DeadLetters(self._database).remove_containing(
                [_customer_field(customer).encode()]
            )
        async with self._database.transaction() as connection:
            ids = await _tickets(connection, request)
            erasure = Erasure(
                id=new_id(),
                requested_by=by,
                requested_at=now,
                finished_at=None,
                tickets=len(ids),
                documents=await self._remove_documents(connection, customer) if customer else 0,
            )
            row = {**dict(erasure), "pseudonym": mark, "due_at": now}
            await connection.execute(insert(erasures), row)
            await list_as_erased(self._database, connection, ids, erasure.id)
            counts = f"tickets {erasure.tickets}, documents {erasure.documents}"
            audit = AuditLog(self._database)
            await audit.record(by, "erasure.request", erasure.id, counts, connection)
        return erasure

    async def get(self, erasure_id: str) -> Erasure | None:
        async with self._database.read() as connection:
            rows = await connection.execute(select(*_COLUMNS).where(erasures.c.id == erasure_id))
        return next((Erasure(**row) for row in rows.mappings()), None)

    async def page(self, *, before: str | None, limit: int) -> list[Erasure]:
        """Return a page of erasures, the newest first."""
        query = newest_first(erasures.c.id, before=before).with_only_columns(*_COLUMNS)
        async with self._database.read() as connection:
            rows = await connection.execute(query.limit(limit))
        return [Erasure(**row) for row in rows.mappings()]

    async def _remove_documents(self, connection: AsyncConnection, customer_id: str) -> int:
        theirs = documents.c.owner == customer_id
        cases = await Collection(self._database, Case).remove(connection, theirs)
        resolutions = ErasedResolutions(self._database, pseudonym(customer_id))
        past = await resolutions.remove_past_tickets(connection, theirs)
        return cases + past + await Collection(self._database, Order).remove(connection, theirs)


async def _tickets(connection: AsyncConnection, request: NewErasure) -> set[str]:
    """Return the ids of the tickets to erase.

    Intake is read first, because a ticket is stored before it leaves there.
    """
    if customer := request.customer_id:
        field = _customer_field(customer)
        accepted = intake.c.envelope.contains(field, autoescape=True)
        stored = tickets.c.customer_id == customer
    else:
        field = ""
        accepted = intake.c.conversation_id == request.ticket_id
        stored = tickets.c.id == request.ticket_id
    rows = await connection.execute(select(intake).where(accepted))
    ids = {row.conversation_id for row in rows if field in row.envelope}  # LIKE may ignore case
    return ids.union(await connection.scalars(select(tickets.c.id).where(stored)))


def _customer_field(customer_id: str) -> str:
    """Return the `customer_id` field as it stands in a message's JSON.

    Nobody's text can pass for it: there, quotes are escaped.
    """
    return f'"customer_id":{to_json(customer_id).decode()}'
