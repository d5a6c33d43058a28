"""What the console's sign-in by API key needs, until it signs users in."""

from deskhand import accounts
from deskhand.accounts.hashing import digest
from deskhand.accounts.keys import GENERATED

__all__ = ["ApiKeys", "digest"]


class ApiKeys(accounts.ApiKeys):
    async def accepts(self, key: str) -> bool:
        return digest(key) == await self.current_digest()

    async def current_digest(self) -> str | None:
        generated = (row.digest for row in await self._rows() if row.id == GENERATED)
        return self._configured or next(generated, None)
