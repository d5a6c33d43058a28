"""The admin API key: the configured one, or else one generated at the first start."""

import hashlib
import secrets

from sqlalchemy import select

from deskhand.settings import Settings
from deskhand.store import Database
from deskhand.store.tables.accounts import api_keys

KEY_FILE = "api-key"


def digest(secret: str) -> str:
    """What is stored in place of a random secret."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class ApiKeys:
    """The database holds only the generated key's digest. The key is in the data folder."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self.path = settings.data_dir / KEY_FILE
        self._digest = settings.api_key and digest(settings.api_key.get_secret_value())

    async def generate(self) -> str | None:
        """Make and return a key, unless there is one. Of several replicas, one succeeds."""
        if await self.current_digest():
            return None
        key = f"dh_{secrets.token_urlsafe(32)}"
        claim = self._database.insert(api_keys).values(name="admin", digest=digest(key))
        async with self._database.transaction() as connection:
            if not (await connection.execute(claim.on_conflict_do_nothing())).rowcount:
                return None
            path = self._settings.data_file(KEY_FILE)
            path.touch(mode=0o600)
            path.write_text(f"{key}\n")
        return key

    async def generated(self) -> str | None:
        """The generated key, if it is in force and its file is here."""
        key = self.path.read_text().strip() if self.path.is_file() else None
        return key if key and await self.accepts(key) else None

    async def accepts(self, key: str) -> bool:
        return secrets.compare_digest(digest(key), await self.current_digest() or "")

    async def current_digest(self) -> str | None:
        if not self._digest:
            async with self._database.read() as connection:
                self._digest = await connection.scalar(select(api_keys.c.digest))
        return self._digest or None
