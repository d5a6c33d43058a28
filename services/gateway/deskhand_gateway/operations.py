"""The calls for operators: the registry of agents, and the dead letters."""

from datetime import UTC, datetime

from fastapi import APIRouter, HTTPException
from pydantic import AwareDatetime

from deskhand.contracts.base import Contract, Identifier
from deskhand.contracts.registry import Heartbeat, TaskSchemas
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.features.controls.dead_letters import discard_dead_letter, redrive_dead_letters
from deskhand.infra.store import Database
from deskhand.infra.store.registry import Registry
from deskhand_gateway.access import By
from deskhand_gateway.views import Limit, Page, page_of

PREVIEW_BYTES = 4_000
NO_SUCH_LETTER = "There is no dead letter with this id."


class Replica(Heartbeat):
    alive: bool
    schemas: dict[str, TaskSchemas]
    """By kind of task."""


class DeadLetterView(Contract):
    id: str
    buried_at: AwareDatetime
    address: str
    """Who could not handle it."""
    conversation_id: str
    error: str
    preview: str
    """The start of the record."""
    redriving: bool


def operation_routes(database: Database) -> APIRouter:
    router = APIRouter(tags=["operations"])
    registry, letters = Registry(database), DeadLetters(database)

    @router.get("/agents")
    async def list_agents() -> Page[Replica]:
        """List every replica that is alive, and those that died lately."""
        heartbeats, schemas = await registry.heartbeats(), await registry.schemas()
        now = datetime.now(UTC)
        replicas = [
            Replica(
                **dict(heartbeat),
                alive=heartbeat.is_alive(now),
                schemas=schemas.get(heartbeat.replica, {}),
            )
            for heartbeat in heartbeats
        ]
        return Page(items=replicas, next_cursor=None)

    @router.get("/dead-letters")
    async def list_dead_letters(
        limit: Limit = 50, cursor: Identifier | None = None
    ) -> Page[DeadLetterView]:
        """List the messages that could not be handled, in order of id."""
        found = await letters.page(after=cursor, limit=limit + 1)
        items = [
            DeadLetterView(
                id=letter.id,
                buried_at=letter.buried_at,
                address=letter.address,
                conversation_id=letter.key,
                error=letter.error,
                preview=letter.value[:PREVIEW_BYTES].decode(errors="replace"),
                redriving=letter.redriving,
            )
            for letter in found
        ]
        return page_of(items, limit)

    @router.post("/dead-letters/{id}/redrive", status_code=202)
    async def redrive_dead_letter(id: Identifier, by: By) -> None:
        """Deliver it again. It leaves the list, and comes back if it fails again."""
        if not await redrive_dead_letters(database, [id], by=by):
            raise HTTPException(404, NO_SUCH_LETTER)

    @router.delete("/dead-letters/{id}", status_code=204)
    async def delete_dead_letter(id: Identifier, by: By) -> None:
        if not await discard_dead_letter(database, id, by=by):
            raise HTTPException(404, NO_SUCH_LETTER)

    return router
