"""API keys: the admin key that is configured or else generated, and those that admins issue."""

import asyncio
import math
import secrets
import time
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, Field
from sqlalchemy import Row, delete, exists, func, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.base import Contract
from deskhand.contracts.ids import new_id
from deskhand.features.accounts.audit import AuditLog
from deskhand.features.accounts.callers import AccountName, Caller, Scope
from deskhand.features.accounts.errors import AlreadyIssued, TooManyKeys, UnknownKey
from deskhand.features.accounts.hashing import digest
from deskhand.infra.settings import Settings
from deskhand.infra.store import Database
from deskhand.infra.store.tables.accounts import api_keys, audit_log

KEY_FILE = "api-key"
PREFIX = "dh_"
GENERATED = "generated"
"""The id of the key that a start generates."""
CACHE_SECONDS = 1
"""How long a replica goes by the keys that it has read."""


class NewKey(Contract):
    name: AccountName
    """Keys of one name are one caller, so that a key can be replaced without a gap."""
    scopes: Annotated[list[Scope], Field(min_length=1)]

    @property
    def caller(self) -> Caller:
        return Caller(f"key:{self.name}", frozenset(self.scopes))


class ApiKey(NewKey):
    id: str
    hint: str
    """The key's last characters."""
    created_at: AwareDatetime
    created_by: str


class IssuedKey(ApiKey):
    key: str
    """Shown this once. Only its digest is stored."""


_ADMIN = NewKey(name="admin", scopes=[Scope.ADMIN])
_ADMIN_CALLER = _ADMIN.caller


class ApiKeys:
    """Issues, revokes and checks API keys."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._audit = AuditLog(database)
        self.path = settings.data_dir / KEY_FILE
        self._configured = digest(settings.api_key.get_secret_value()) if settings.api_key else ""
        self._in_force = api_keys.c.id != GENERATED if self._configured else true()
        self._callers: dict[str, Caller] = {}
        self._read_at = -math.inf
        self._reading = asyncio.Lock()

    async def identify(self, key: str) -> Caller | None:
        """Return the key's caller, or None if it is not valid.

        A new key works at once on every replica, and a revoked one for a second at most.
        """
        presented, now = digest(key), time.monotonic()
        if secrets.compare_digest(presented, self._configured):
            return _ADMIN_CALLER
        if not key.startswith(PREFIX):
            return None
        await self._read(since=now - CACHE_SECONDS if presented in self._callers else now)
        return self._callers.get(presented)

    async def issue(self, request: NewKey, *, by: str, key_id: str | None = None) -> IssuedKey:
        """Create a key.

        Raises TooManyKeys, or AlreadyIssued if `key_id` is that of a key, even a revoked one.
        """
        key = _generate_key(request, key_id or new_id(), by)
        count = select(func.count()).select_from(api_keys)
        revoked = exists().where(
            audit_log.c.subject == key.name, audit_log.c.detail == _revocation(key.id)
        )
        async with self._database.transaction() as connection:
            if (await connection.execute(count)).scalar_one() >= TooManyKeys.limit:
                raise TooManyKeys
            if await connection.scalar(select(revoked)) or not await self._store(connection, key):
                raise AlreadyIssued
        return key

    async def revoke(self, key_id: str, *, by: str) -> None:
        """Delete a key. Raises UnknownKey."""
        removal = delete(api_keys).where(api_keys.c.id == key_id).returning(api_keys.c.name)
        async with self._database.transaction() as connection:
            if (name := await connection.scalar(removal)) is None:
                raise UnknownKey
            await self._audit.record(by, "key.revoke", name, _revocation(key_id), connection)
        async with self._reading:  # after any read that began before the commit
            self._read_at = -math.inf

    async def all(self) -> list[ApiKey]:
        """Return the keys, the oldest first. A configured key is not among them."""
        return [_key(row) for row in await self._rows()]

    async def generate(self) -> str | None:
        """Make and return an admin key, unless one is configured or has been generated.

        Of several replicas, one succeeds. The key is kept in the data folder.
        """
        if self._configured:
            return None
        key = _generate_key(_ADMIN, GENERATED, by="system:start")
        async with self._database.transaction() as connection:
            if not await self._store(connection, key):
                return None
            path = self._settings.data_file(KEY_FILE)
            path.touch(mode=0o600)
            path.write_text(f"{key.key}\n")
        return key.key

    async def generated(self) -> str | None:
        """Return the generated key, if it is in force and its file is here."""
        key = self.path.read_text().strip() if self.path.is_file() else None
        return key if key and await self.identify(key) else None

    async def _store(self, connection: AsyncConnection, key: IssuedKey) -> bool:
        """Insert the key, or return False if there is one with its id."""
        scopes = " ".join(key.scopes)
        row = {**key.model_dump(exclude={"key"}), "digest": digest(key.key), "scopes": scopes}
        claim = self._database.insert(api_keys).values(row).on_conflict_do_nothing()
        if stored := bool((await connection.execute(claim)).rowcount):
            detail = f"id {key.id}, scopes {scopes}"
            await self._audit.record(key.created_by, "key.issue", key.name, detail, connection)
        return stored

    async def _read(self, *, since: float) -> None:
        """Refresh the cached keys, if they were read before `since`.

        Requests that wait together share a query.
        """
        if self._read_at >= since:
            return
        async with self._reading:
            if self._read_at < since:
                began = time.monotonic()
                self._callers = {row.digest: _key(row).caller for row in await self._rows()}
                self._read_at = began

    async def _rows(self) -> list[Row[*tuple[Any, ...]]]:
        query = select(api_keys).where(self._in_force).order_by(api_keys.c.created_at)
        async with self._database.read() as connection:
            return list(await connection.execute(query))


def _generate_key(request: NewKey, key_id: str, by: str) -> IssuedKey:
    key = PREFIX + secrets.token_urlsafe(32)
    return IssuedKey(
        name=request.name,
        scopes=[scope for scope in Scope if scope in request.scopes],
        id=key_id,
        hint=key[-4:],
        created_at=datetime.now(UTC),
        created_by=by,
        key=key,
    )


def _revocation(key_id: str) -> str:
    """Return the detail of the audit entry, which is all that is left of a revoked key."""
    return f"id {key_id}"


def _key(row: Row[*tuple[Any, ...]]) -> ApiKey:
    fields = {name: getattr(row, name) for name in ApiKey.model_fields}
    return ApiKey(**{**fields, "scopes": row.scopes.split()})
