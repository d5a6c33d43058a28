"""The people who may sign in to the console."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, Field, SecretStr
from sqlalchemy import ColumnElement, delete, exists, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.base import Contract
from deskhand.features.accounts.audit import AuditLog
from deskhand.features.accounts.callers import AccountName, Caller, Scope, UserRole, normalize_name
from deskhand.features.accounts.errors import (
    AlreadySetUp,
    LastAdmin,
    NameTaken,
    NotAnAdminKey,
    UnknownUser,
)
from deskhand.features.accounts.hashing import hash_password
from deskhand.infra.store import Database
from deskhand.infra.store.documents import next_revision
from deskhand.infra.store.tables.accounts import users

SHORTEST_PASSWORD = 12
LONGEST_PASSWORD = 256


def _of_good_length(password: SecretStr) -> SecretStr:
    """Check a password's length. Pydantic's own message for a secret speaks of items."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise ValueError(f"use from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    return password


Password = Annotated[
    SecretStr,
    AfterValidator(_of_good_length),
    Field(json_schema_extra={"minLength": SHORTEST_PASSWORD, "maxLength": LONGEST_PASSWORD}),
]


class NewUser(Contract):
    name: AccountName
    password: Password
    role: UserRole = UserRole.REVIEWER


class UserChange(Contract):
    """What is left out stays. A new password ends the user's sessions, and so does disabling."""

    role: UserRole | None = None
    disabled: bool | None = None
    password: Password | None = None


class User(Contract):
    name: str
    role: UserRole
    disabled: bool
    created_at: AwareDatetime


_SHOWN = [users.c[name] for name in User.model_fields]
_HAS_ADMIN = select(exists().where(users.c.role == UserRole.ADMIN.value, ~users.c.disabled))


class Users:
    """Adds, changes and removes the console's users."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._audit = AuditLog(database)

    async def has_admin(self) -> bool:
        """Return whether there is an admin. Once one is added, there always is."""
        async with self._database.read() as connection:
            return bool(await connection.scalar(_HAS_ADMIN))

    async def all(self) -> list[User]:
        """Return the users, in order of name."""
        async with self._database.read() as connection:
            rows = await connection.execute(select(*_SHOWN).order_by(users.c.name))
        return [User(**row) for row in rows.mappings()]

    async def add(self, request: NewUser, *, by: str) -> User:
        """Add a user. Raises NameTaken."""
        password_hash = await hash_password(request.password.get_secret_value())
        async with self._changing() as connection:
            return await self._insert(connection, request, password_hash, by)

    async def add_first_admin(self, request: NewUser, *, key: Caller | None) -> User:
        """Add the first admin.

        `key` is what `ApiKeys.identify` made of the key that the visitor gave.

        Of several visitors, one succeeds. Raises NotAnAdminKey, AlreadySetUp or NameTaken.
        """
        if not (key and key.may(Scope.ADMIN)):
            raise NotAnAdminKey
        request = request.model_copy(update={"role": UserRole.ADMIN})
        password_hash = await hash_password(request.password.get_secret_value())
        async with self._changing() as connection:
            if await connection.scalar(_HAS_ADMIN):
                raise AlreadySetUp
            return await self._insert(connection, request, password_hash, key.name)

    async def change(self, name: str, change: UserChange, *, by: str) -> User:
        """Change a user's role, state or password. Raises UnknownUser or LastAdmin."""
        values: dict[str, Any] = change.model_dump(
            mode="json", exclude={"password"}, exclude_none=True
        )
        detail = [f"{field} {str(value).lower()}" for field, value in values.items()]
        if change.password:
            values["password_hash"] = await hash_password(change.password.get_secret_value())
            detail.append("new password")
        if change.password or change.disabled:
            values["stamp"] = _new_stamp()
        statement = update(users).where(has_name(name)).values(values or {"role": users.c.role})
        async with self._changing() as connection:
            row = (await connection.execute(statement.returning(*_SHOWN))).mappings().first()
            if row is None:
                raise UnknownUser
            if values:
                await self._audit.record(
                    by, "user.change", row["name"], ", ".join(detail), connection
                )
        return User(**row)

    async def delete(self, name: str, *, by: str) -> None:
        """Delete a user. Raises UnknownUser or LastAdmin."""
        removal = delete(users).where(has_name(name)).returning(users.c.name)
        async with self._changing() as connection:
            if (deleted := await connection.scalar(removal)) is None:
                raise UnknownUser
            await self._audit.record(by, "user.delete", deleted, connection=connection)

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[AsyncConnection]:
        """Open a transaction that must leave an admin.

        There is one at a time across replicas, so that two admins cannot remove each other.
        """
        async with self._database.transaction() as connection:
            await next_revision(self._database, connection, users.name)
            had_admin = await connection.scalar(_HAS_ADMIN)
            yield connection
            if had_admin and not await connection.scalar(_HAS_ADMIN):
                raise LastAdmin

    async def _insert(
        self, connection: AsyncConnection, request: NewUser, password_hash: str, by: str
    ) -> User:
        user = User(
            name=request.name, role=request.role, disabled=False, created_at=datetime.now(UTC)
        )
        row = {**dict(user), "password_hash": password_hash, "stamp": _new_stamp()}
        claim = self._database.insert(users).values(row).on_conflict_do_nothing()
        if not (await connection.execute(claim)).rowcount:
            raise NameTaken
        await self._audit.record(by, "user.add", user.name, f"role {user.role}", connection)
        return user


def has_name(typed: str) -> ColumnElement[bool]:
    """Return the SQL condition for the user with this name, in any case and width."""
    return users.c.name == (normalize_name(typed) or "")


def _new_stamp() -> str:
    return secrets.token_hex(16)
