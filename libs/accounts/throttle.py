"""Limits wrong passwords, across replicas, and alike for names that exist and that do not."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from sqlalchemy import delete, update

from deskhand.accounts.callers import usual_form
from deskhand.accounts.refusals import Throttled
from deskhand.contracts.ids import derive_id
from deskhand.store import Database
from deskhand.store.rate_limits import RateLimits
from deskhand.store.tables.operations import rate_limits

_PREFIX = "sign-in:"


class Allowance(NamedTuple):
    at_once: int
    spacing: float
    """Seconds until each further attempt."""


PER_ADDRESS = Allowance(30, 2)
PER_NAME_AND_ADDRESS = Allowance(5, 60)
PER_NAME = Allowance(30, 20)
"""Wider than what one address can use up, so that one stranger cannot lock a user out."""


class Throttle:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._limits = RateLimits(database)

    @asynccontextmanager
    async def attempt(self, name: str, address: str) -> AsyncIterator[None]:
        """Raises Throttled. The attempt is given back unless the block raises.

        It is counted beforehand, so that many at once get no further than as many in a row.
        """
        now, who = time.time(), usual_form(name)
        allowances = {
            _PREFIX + derive_id("address", address): PER_ADDRESS,
            _PREFIX + derive_id("both", who, address): PER_NAME_AND_ADDRESS,
            _PREFIX + derive_id("name", who): PER_NAME,
        }
        for key, (at_once, spacing) in allowances.items():
            latest = now + (at_once - 0.5) * spacing
            if await self._limits.book(key, spacing=spacing, now=now, latest=latest) is None:
                raise Throttled(spacing)
        yield
        await self._give_back(allowances, now)

    async def _give_back(self, allowances: dict[str, Allowance], now: float) -> None:
        """Also clears away the rows that no longer limit anyone."""
        key, next_at = rate_limits.c.key, rate_limits.c.next_at
        async with self._database.transaction() as connection:
            for name, allowance in allowances.items():
                ours = update(rate_limits).where(key == name)
                await connection.execute(ours.values(next_at=next_at - allowance.spacing))
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(rate_limits).where(key.startswith(_PREFIX), next_at < now)
            )
