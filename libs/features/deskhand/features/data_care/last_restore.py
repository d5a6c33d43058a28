"""When the database was last restored from a backup. It is a row among the switches."""

from datetime import datetime

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.controls import switches

_KIND = "restored_at"


async def record_restore(connection: AsyncConnection, at: datetime) -> None:
    await connection.execute(delete(switches).where(switches.c.kind == _KIND))
    await connection.execute(insert(switches).values(kind=_KIND, name=at.isoformat()))


async def last_restore(database: Database) -> datetime | None:
    async with database.read() as connection:
        text = await connection.scalar(select(switches.c.name).where(switches.c.kind == _KIND))
    return datetime.fromisoformat(text) if text else None
