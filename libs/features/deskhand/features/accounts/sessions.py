"""Console sessions. The browser holds a random token, and the database its digest."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import SecretStr
from sqlalchemy import Row, delete, insert, select

from deskhand.features.accounts.callers import Caller, UserRole
from deskhand.features.accounts.errors import WrongPassword
from deskhand.features.accounts.hashing import digest, verify_password
from deskhand.features.accounts.throttle import Throttle
from deskhand.features.accounts.users import UserChange, Users, has_name
from deskhand.infra.store import Database
from deskhand.infra.store.tables.accounts import sessions, users

LIFETIME = timedelta(hours=12)


@dataclass(frozen=True)
class Session(Caller):
    """A signed-in user."""

    role: UserRole
    token: str = field(repr=False)
    """For the cookie."""

    @property
    def csrf_token(self) -> str:
        """The token that proves a form came from this session. Another site cannot read it."""
        return digest(f"form:{self.token}")

    def has_csrf_token(self, sent: str) -> bool:
        return secrets.compare_digest(digest(sent), digest(self.csrf_token))


class Sessions:
    """Signs users in and out.

    A session holds the stamp that its user had when the password was checked.

    So a new stamp ends them all, even one that is being opened at that moment.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._throttle = Throttle(database)

    async def sign_in(self, name: str, password: str, *, address: str) -> Session:
        """Check the password, and open a session.

        `address` is where the visitor connects from. Raises WrongPassword or Throttled.
        """
        user = await self._check(name, password, address)
        token, now = secrets.token_urlsafe(32), datetime.now(UTC)
        row = {"digest": digest(token), "stamp": user.stamp, "expires_at": now + LIFETIME}
        async with self._database.transaction() as connection:
            await connection.execute(delete(sessions).where(sessions.c.expires_at < now))
            await connection.execute(insert(sessions), row)
        return _session(user, token)

    async def look_up(self, token: str) -> Session | None:
        """Return the token's session, with the role that the user has now."""
        query = (
            select(users.c.name, users.c.role)
            .join(sessions, sessions.c.stamp == users.c.stamp)
            .where(sessions.c.digest == digest(token), sessions.c.expires_at > datetime.now(UTC))
        )
        async with self._database.read() as connection:
            user = (await connection.execute(query)).first()
        return _session(user, token) if user else None

    async def sign_out(self, token: str) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(delete(sessions).where(sessions.c.digest == digest(token)))

    async def change_password(
        self, session: Session, *, current: str, new: str, address: str
    ) -> Session:
        """End all of the user's sessions, and return a new one for the cookie.

        Raises ValidationError for the new password, and as `sign_in` does for the current one.
        """
        change = UserChange(password=SecretStr(new))
        await self._check(session.name, current, address)
        await Users(self._database).change(session.name, change, by=session.name)
        return await self.sign_in(session.name, new, address=address)

    async def _check(self, name: str, password: str, address: str) -> Row[*tuple[Any, ...]]:
        query = select(users).where(has_name(name), ~users.c.disabled)
        async with self._throttle.attempt(name, address):
            async with self._database.read() as connection:
                user = (await connection.execute(query)).first()
            matches = await verify_password(password, user.password_hash if user else None)
            if not (user and matches):
                raise WrongPassword
        return user


def _session(user: Row[*tuple[Any, ...]], token: str) -> Session:
    role = UserRole(user.role)
    return Session(user.name, role.scopes, role, token)
