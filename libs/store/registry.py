"""The registry: a row for each replica of each agent, which it keeps fresh while it lives."""

from datetime import UTC, datetime, timedelta

from pydantic import TypeAdapter
from sqlalchemy import delete, select

from deskhand.contracts.registry import Heartbeat, TaskSchemas
from deskhand.store.database import Database
from deskhand.store.tables import agents

REMEMBERED = timedelta(hours=1)
"""How long a dead replica stays listed."""

_SCHEMAS = TypeAdapter(dict[str, TaskSchemas])


class Registry:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def beat(self, heartbeat: Heartbeat, schemas: dict[str, TaskSchemas]) -> None:
        fresh = {"expires_at": heartbeat.expires_at, "heartbeat": heartbeat.model_dump_json()}
        upsert = (
            self._database.insert(agents)
            .values(
                replica=heartbeat.replica, schemas=_SCHEMAS.dump_json(schemas).decode(), **fresh
            )
            .on_conflict_do_update(index_elements=agents.primary_key, set_=fresh)
        )
        async with self._database.transaction() as connection:
            await connection.execute(upsert)

    async def forget_the_long_dead(self) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(agents).where(agents.c.expires_at < datetime.now(UTC) - REMEMBERED)
            )

    async def heartbeats(self) -> list[Heartbeat]:
        """The latest of each replica, the dead ones too."""
        async with self._database.read() as connection:
            texts = await connection.scalars(select(agents.c.heartbeat).order_by(agents.c.replica))
        return [Heartbeat.model_validate_json(text) for text in texts]

    async def schemas(self) -> dict[str, dict[str, TaskSchemas]]:
        """By replica, then by kind of task."""
        async with self._database.read() as connection:
            rows = await connection.execute(select(agents.c.replica, agents.c.schemas))
        return {replica: _SCHEMAS.validate_json(text) for replica, text in rows}
