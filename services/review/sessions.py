"""Console sessions. The API key is typed once, and is never kept in the browser."""

import secrets
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, exists, insert, select

from deskhand.desk.keys import ApiKeys, digest
from deskhand.store import Database
from deskhand.store.tables.accounts import sessions

LIFETIME = timedelta(hours=12)


class Sessions:
    """A session ends with its lifetime, with signing out, or when the API key changes."""

    def __init__(self, database: Database, keys: ApiKeys) -> None:
        self._database = database
        self._keys = keys

    async def begin(self, api_key: str) -> str | None:
        """A new session's token, or None if the key is wrong."""
        if not await self._keys.accepts(api_key):
            return None
        token, now = secrets.token_urlsafe(32), datetime.now(UTC)
        row = {"digest": digest(token), "key_digest": digest(api_key), "expires_at": now + LIFETIME}
        async with self._database.transaction() as connection:
            await connection.execute(delete(sessions).where(sessions.c.expires_at < now))
            await connection.execute(insert(sessions), row)
        return token

    async def is_open(self, token: str) -> bool:
        found = exists().where(
            sessions.c.digest == digest(token),
            sessions.c.key_digest == await self._keys.current_digest(),
            sessions.c.expires_at > datetime.now(UTC),
        )
        async with self._database.read() as connection:
            return bool(await connection.scalar(select(found)))

    async def end(self, token: str) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(delete(sessions).where(sessions.c.digest == digest(token)))


def form_token(session_token: str) -> str:
    """Proves that a form came from a page of this session, which another site cannot read."""
    return digest(f"form:{session_token}")
