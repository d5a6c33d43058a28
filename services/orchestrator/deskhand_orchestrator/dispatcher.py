"""Refreshes the routes and controls, and admits tickets as fast as agents can take them.

The rest wait on the bus with no deadline running, so a bulk submission causes no timeouts.
"""

import asyncio
import time
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import func, select

from deskhand.contracts.controls import Phase, Rollout
from deskhand.contracts.enums import Stage
from deskhand.infra.settings import Policy, Settings
from deskhand.infra.store import Database, StoreUnavailable
from deskhand.infra.store.controls import apply_switches, load_rollouts, load_switches
from deskhand.infra.store.registry import Registry
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand_orchestrator.policies.routing import (
    DROP_SHARE,
    AgentLoad,
    Routes,
    TrackRecord,
    build_routes,
)

NO_AGENT_SECONDS = 0.1
"""How soon the registry is read again while a step has no live agent."""
FULL_SECONDS = 0.05
CALM_SECONDS = 3
"""Optional steps come back once no ticket has been let in late for this long."""

_IN_FLIGHT = select(func.count()).where(
    tickets.c.due_at.is_not(None), tickets.c.stage != Stage.NEEDS_HUMAN.value
)


class DispatchState(NamedTuple):
    """The policy, routes and rollouts that are in force."""

    policy: Policy
    routes: Routes
    shadows: tuple[Rollout, ...] = ()
    withdrawn: frozenset[str] = frozenset()
    """The candidates that may have served before, and must not now."""


class Dispatcher:
    """Routes steps to live agents, and limits how many tickets are in flight."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._registry = Registry(database)
        self._settings = settings
        self._records: dict[str, TrackRecord] = {}
        self._state = DispatchState(settings, {})
        self._watching_since: datetime | None = None
        self._fresh_until = self._backlogged_until = 0.0
        self._room = 0

    async def state(self) -> DispatchState:
        """Return the current routes and switches, read again at every half heartbeat."""
        if time.monotonic() < self._fresh_until:
            return self._state
        try:
            heartbeats = await self._registry.heartbeats()
            switches = await load_switches(self._database)
            rollouts = await load_rollouts(self._database)
        except StoreUnavailable:
            self._watching_since = None  # nor could the agents send heartbeats
            raise
        now, load = datetime.now(UTC), self._settings.load
        self._watching_since = self._watching_since or now
        backlogged = time.monotonic() < self._backlogged_until
        situation = AgentLoad(
            heartbeats, now, self._watching_since, backlogged, self._records, rollouts
        )
        routes = build_routes(list(self._settings.plan_catalog.steps.values()), load, situation)
        alive = {beat.announcement.name for beat in heartbeats if beat.is_alive(now)}
        self._state = DispatchState(
            apply_switches(self._settings, switches),
            routes,
            tuple(r for r in rollouts if r.phase is Phase.SHADOW and r.agent in alive),
            frozenset(rollout.agent for rollout in rollouts if not rollout.phase.serves),
        )
        all_routed = all(route.first for route in routes.values())
        self._fresh_until = time.monotonic() + (
            load.heartbeat / 2 if all_routed else NO_AGENT_SECONDS
        )
        return self._state

    def record(self, agent: str, seconds: float | None) -> None:
        """Record an agent's answer after this many seconds, or with None its failure."""
        now = datetime.now(UTC)
        self._records.setdefault(agent, TrackRecord(now)).add(now, seconds)

    async def admit(self, wanted: int, *, waiting_since: datetime) -> int:
        """Wait for room, and return how many of `wanted` tickets may begin: at least one."""
        load = self._settings.load
        while True:
            routes = (await self.state()).routes
            limit = int(min(load.max_in_flight, *(route.room for route in routes.values())))
            self._room = min(self._room, limit)
            if self._room < wanted:  # until then, count down from the last look
                async with self._database.read() as connection:
                    self._room = limit - (await connection.scalar(_IN_FLIGHT) or 0)
            if (datetime.now(UTC) - waiting_since).total_seconds() > DROP_SHARE * load.queue_wait:
                self._backlogged_until = time.monotonic() + CALM_SECONDS
            if self._room > 0:
                admitted = min(wanted, self._room)
                self._room -= admitted
                return admitted
            await asyncio.sleep(FULL_SECONDS)
