"""Reads and sets the switches and rollouts. Each change is recorded with who made it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import delete

from deskhand.contracts.controls import Phase, Rollout, Switches
from deskhand.contracts.refusal import Conflict, Refusal
from deskhand.features.accounts import AuditLog
from deskhand.features.controls.shadow_comparison import Observations, ShadowComparison
from deskhand.infra.settings import Policy
from deskhand.infra.store import Database
from deskhand.infra.store.controls import SwitchKind, load_rollouts, load_switches
from deskhand.infra.store.documents import next_revision
from deskhand.infra.store.registry import Registry
from deskhand.infra.store.tables.controls import rollouts, switches


class UnknownControl(Refusal):
    """There is no such step or candidate."""

    status = 404


class RolloutReport(Rollout):
    version: str | None
    """Null if the candidate is not running."""
    replaced_is_alive: bool
    """Whether there is an agent to roll back to."""
    comparison: ShadowComparison


class Controls:
    """Reads and sets the switches and rollouts.

    A change reaches every orchestrator within about a second.
    """

    def __init__(self, database: Database, policy: Policy) -> None:
        self._database = database
        self._policy = policy
        self._audit = AuditLog(database)

    async def switches(self) -> Switches:
        """Return the switches that were set here.

        `store.controls.apply_switches` adds the configured ones.
        """
        return await load_switches(self._database)

    async def switch(self, kind: SwitchKind, name: str = "", *, on: bool, by: str) -> Switches:
        """Turn a switch on or off.

        `name` is that of a step or an intent. The kill switch has none.
        """
        if on and kind == "steps" and name not in self._policy.plan_catalog.steps:
            steps = ", ".join(self._policy.plan_catalog.steps)
            raise UnknownControl(f"No plan has a step with this name. The steps are {steps}.")
        statement = (
            self._database.insert(switches).values(kind=kind, name=name).on_conflict_do_nothing()
            if on
            else delete(switches).where(switches.c.kind == kind, switches.c.name == name)
        )
        async with self._database.transaction() as connection:
            if (await connection.execute(statement)).rowcount:
                action, subject = f"switch_{'on' if on else 'off'}", f"{kind} {name}".strip()
                await self._audit.record(by, action, subject, connection=connection)
        return await self.switches()

    async def rollouts(self) -> list[RolloutReport]:
        """Report on every candidate that is running, and every one that is being rolled out."""
        known, versions = await self._candidates()
        return [await self._report(rollout, versions) for _, rollout in sorted(known.items())]

    async def roll_out(
        self, agent: str, phase: Phase, *, percent: int = 0, by: str
    ) -> RolloutReport:
        """Move a candidate to a phase.

        `percent` is for a canary. `Phase.IDLE` rolls back, and is never refused.

        Asking for what is in force changes nothing.
        """
        known, versions = await self._candidates()
        if agent not in known:
            raise UnknownControl(
                "No candidate has this name. Start one with DESKHAND_CANDIDATE set."
            )
        replaces = known[agent].replaces
        if phase is not Phase.IDLE and agent not in versions:
            raise Conflict(f"{agent} is not running.")
        if phase is Phase.CANARY and not 0 < percent < 100:
            raise Conflict("percent: a canary takes from 1 to 99 percent of the conversations.")
        rollout = Rollout(
            agent=agent,
            replaces=replaces,
            phase=phase,
            percent={Phase.CANARY: percent, Phase.FULL: 100}.get(phase, 0),
            since=datetime.now(UTC),
            by=by,
        )
        row = {"agent": agent, "rollout": rollout.model_dump_json()}
        detail = f"{phase} {percent}%" if phase is Phase.CANARY else phase
        async with self._database.transaction() as connection:
            await next_revision(self._database, connection, rollouts.name)  # one move at a time
            stored = await load_rollouts(self._database)
            for same in stored:
                if (same.agent, same.phase, same.percent) == (agent, phase, rollout.percent):
                    return await self._report(same, versions)
            if phase.serves:
                _check_no_other_serves(rollout, stored)
            await connection.execute(self._database.upsert(rollouts, "rollout"), row)
            action = "roll_back" if phase is Phase.IDLE else "roll_out"
            await self._audit.record(by, action, agent, detail, connection=connection)
        return await self._report(rollout, versions)

    async def _candidates(self) -> tuple[dict[str, Rollout], dict[str, str]]:
        """Return each candidate's rollout, and the version of every agent that is alive."""
        beats, now = await Registry(self._database).heartbeats(), datetime.now(UTC)
        agents = [beat.announcement for beat in beats]
        known = {a.name: Rollout(agent=a.name, replaces=a.replaces) for a in agents if a.replaces}
        for rollout in await load_rollouts(self._database):
            if rollout.agent in known or rollout.phase is not Phase.IDLE:
                known[rollout.agent] = rollout
        alive = (beat.announcement for beat in beats if beat.is_alive(now))
        return known, {agent.name: agent.version for agent in alive}

    async def _report(self, rollout: Rollout, versions: dict[str, str]) -> RolloutReport:
        return RolloutReport(
            **dict(rollout),
            version=versions.get(rollout.agent),
            replaced_is_alive=rollout.replaces in versions,
            comparison=await Observations(self._database).compare(rollout),
        )


def _check_no_other_serves(rollout: Rollout, stored: Sequence[Rollout]) -> None:
    for other in stored:
        rival = other.agent != rollout.agent and other.replaces == rollout.replaces
        if rival and other.phase.serves:
            raise Conflict(f"{other.agent} answers for {other.replaces}. Roll it back first.")
