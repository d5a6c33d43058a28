"""The registry: a row for each replica of each agent, which it keeps fresh while it lives."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import delete, select

from deskhand.contracts.registry import Heartbeat, TaskSchemas
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.operations import agents

REMEMBERED = timedelta(hours=1)
"""How long a dead replica stays listed."""

_SCHEMAS = TypeAdapter(dict[str, TaskSchemas])


class Registry:
    """Stores and reads agents' heartbeats."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def beat(self, heartbeat: Heartbeat, schemas: dict[str, TaskSchemas]) -> None:
        """Store a replica's heartbeat."""
        upsert = self._database.upsert(agents, "expires_at", "heartbeat")
        row = {
            "replica": heartbeat.replica,
            "expires_at": heartbeat.expires_at,
            "heartbeat": heartbeat.model_dump_json(),
            "schemas": _SCHEMAS.dump_json(schemas).decode(),
        }
        async with self._database.transaction() as connection:
            await connection.execute(upsert, row)

    async def prune(self) -> None:
        """Delete the replicas that have been dead for longer than `REMEMBERED`."""
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(agents).where(agents.c.expires_at < datetime.now(UTC) - REMEMBERED)
            )

    async def heartbeats(self) -> list[Heartbeat]:
        """Return each replica's latest heartbeat, dead or alive, that this version can read."""
        async with self._database.read() as connection:
            texts = await connection.scalars(select(agents.c.heartbeat).order_by(agents.c.replica))
        heartbeats = []
        for text in texts:
            with suppress(ValidationError):  # a newer agent, in the middle of an upgrade
                heartbeats.append(Heartbeat.model_validate_json(text, extra="ignore"))
        return heartbeats

    async def schemas(self) -> dict[str, dict[str, TaskSchemas]]:
        """Return the tasks' schemas, by replica and then by kind of task."""
        async with self._database.read() as connection:
            rows = await connection.execute(select(agents.c.replica, agents.c.schemas))
        return {replica: _SCHEMAS.validate_json(text, extra="ignore") for replica, text in rows}
