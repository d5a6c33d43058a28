"""Limits wrong passwords, across replicas, and alike for names that exist and that do not."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import IPv6Address
from typing import NamedTuple

from sqlalchemy import delete, select, update

from deskhand.contracts.ids import derive_id
from deskhand.features.accounts.callers import normalize_name
from deskhand.features.accounts.errors import Throttled
from deskhand.infra.store import Database
from deskhand.infra.store.rate_limits import RateLimits
from deskhand.infra.store.tables.operations import rate_limits

_PREFIX = "sign-in:"
_KEY, _NEXT_AT = rate_limits.c.key, rate_limits.c.next_at


class AttemptLimit(NamedTuple):
    """How many wrong passwords may come at once, and how fast after that."""

    at_once: int
    spacing: float
    """Seconds until each further attempt."""


PER_ADDRESS = AttemptLimit(30, 2)
PER_NAME_AND_ADDRESS = AttemptLimit(5, 60)
PER_NAME = AttemptLimit(30, 20)
"""Wider than what one address can use up, so that one stranger cannot lock a user out."""
MAX_UNDER_WAY = 32
"""In one process, which hashes one password at a time."""


class Throttle:
    """Limits attempts to sign in, by address, by name and by both."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._limits = RateLimits(database)
        self._under_way = 0

    @asynccontextmanager
    async def attempt(self, name: str, address: str) -> AsyncIterator[None]:
        """Count an attempt to sign in, or raise Throttled.

        The attempt is given back unless the block raises.

        It is counted beforehand, so that many at once get no further than as many in a row.
        """
        if self._under_way >= MAX_UNDER_WAY:
            raise Throttled(PER_ADDRESS.spacing)
        who, where = normalize_name(name), _network(address)
        limits = {
            _PREFIX + derive_id("address", where): PER_ADDRESS,
            _PREFIX + derive_id("both", who, where): PER_NAME_AND_ADDRESS,
            _PREFIX + derive_id("name", who): PER_NAME,
        }
        self._under_way += 1
        try:
            await self._take(limits)
            yield
            await self._refund(limits)
        finally:
            self._under_way -= 1

    async def _take(self, limits: dict[str, AttemptLimit]) -> None:
        """Count an attempt against each limit, and delete the rows that no longer limit anyone."""
        now = time.time()
        for key, (at_once, spacing) in limits.items():
            latest = now + (at_once - 0.5) * spacing  # half a turn to spare, as clocks differ
            if await self._limits.reserve(key, spacing=spacing, now=now, latest=latest) is None:
                raise Throttled(spacing)
        spent = select(_KEY).where(_KEY.startswith(_PREFIX), now > _NEXT_AT)
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(rate_limits).where(_KEY.in_(spent.with_for_update(skip_locked=True)))
            )

    async def _refund(self, limits: dict[str, AttemptLimit]) -> None:
        async with self._database.transaction() as connection:
            for key, (_, spacing) in limits.items():
                refund = update(rate_limits).values(next_at=_NEXT_AT - spacing)
                await connection.execute(refund.where(rate_limits.c.key == key))


def _network(address: str) -> str:
    """Return the part of an address that is limited.

    With IPv6, one subscriber has a whole /64 to choose from.
    """
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or int(parsed) >> 64)
