"""Ranks the live agents for each step, and works out how many tickets they can take. No I/O."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from deskhand.contracts.controls import Rollout
from deskhand.contracts.ids import stable_random
from deskhand.contracts.registry import Heartbeat
from deskhand.infra.settings import LoadSettings, Step

HALF_LIFE = 30
"""Seconds in which an agent's past counts half, so that one that failed gets another chance."""
UNMEASURED_ROOM = 32
QUEUE_SHARE = 0.25
"""The share of the queue wait limit that the tickets let in may fill."""
DROP_SHARE = 0.5
"""The share of it at which an optional step is not worth waiting for."""


class Route(NamedTuple):
    """The agents that can do one step just now."""

    first: str | None = None
    agents: tuple[str, ...] = ()
    """All that are alive, `first` too."""
    restarting: bool = False
    """`first` is missing, but so briefly that it may be restarting."""
    dropped: bool = False
    """The step is optional, and is skipped to shed load."""
    room: float = float("inf")
    """How many tickets can be in flight before this step's queue grows too long."""
    canary: tuple[Rollout, Route] | None = None
    """A rollout, and the route for the conversations that are in it."""

    def for_ticket(self, ticket_id: str) -> Route:
        """Return the canary's route or this one. A wider canary keeps the tickets it had."""
        if self.canary:
            rollout, route = self.canary
            if 100 * stable_random(ticket_id, rollout.agent) < rollout.percent:
                return route
        return self


type Routes = Mapping[str, Route]
"""By step."""


@dataclass
class TrackRecord:
    """An agent's recent results, as one orchestrator has seen them."""

    at: datetime
    answered: float = 0
    failed: float = 0
    seconds: float = 0

    def add(self, now: datetime, seconds: float | None) -> None:
        """Count an answer that took that long, or with None a failure."""
        weight = self.weight(now)
        self.at = now
        self.answered = self.answered * weight + (seconds is not None)
        self.failed = self.failed * weight + (seconds is None)
        self.seconds = self.seconds * weight + (seconds or 0)

    def weight(self, now: datetime) -> float:
        return float(0.5 ** (max(0, (now - self.at).total_seconds()) / HALF_LIFE))


@dataclass
class AgentLoad:
    """What routing knows about the agents at one moment."""

    heartbeats: Sequence[Heartbeat]
    now: datetime
    watching_since: datetime
    """No agent counts as missing from before the registry could be read."""
    backlogged: bool = False
    records: Mapping[str, TrackRecord] = field(default_factory=dict)
    rollouts: Sequence[Rollout] = ()


def build_routes(plan: Sequence[Step], load: LoadSettings, situation: AgentLoad) -> Routes:
    """Return the route of each step."""
    reserved = {step.agent for step in plan}
    return {step.name: _route_for(step, reserved, load, situation) for step in plan}


def _route_for(step: Step, reserved: set[str | None], load: LoadSettings, at: AgentLoad) -> Route:
    def position(beat: Heartbeat) -> str:
        return beat.announcement.replaces or beat.announcement.name

    capable = [
        beat
        for beat in at.heartbeats
        if step.skill in beat.announcement.skills
        and (position(beat) == step.agent or position(beat) not in reserved)
    ]
    usual = _rank(step, [beat for beat in capable if not beat.announcement.replaces], load, at)
    for rollout in at.rollouts:
        beats = [b for b in capable if b.announcement.name == rollout.agent and b.is_alive(at.now)]
        its_turn = (usual.first or step.agent) in (None, rollout.replaces)
        if rollout.phase.serves and beats and its_turn:
            route = _rank(step.model_copy(update={"agent": rollout.agent}), beats, load, at)
            route = route._replace(agents=(rollout.agent, *usual.agents))
            return route if rollout.percent == 100 else usual._replace(canary=(rollout, route))
    return usual


def _rank(step: Step, capable: Sequence[Heartbeat], load: LoadSettings, at: AgentLoad) -> Route:
    alive: defaultdict[str, list[Heartbeat]] = defaultdict(list)
    last_seen = at.watching_since
    for beat in capable:
        name = beat.announcement.name
        if beat.is_alive(at.now):
            alive[name].append(beat)
        elif step.agent in (None, name):
            last_seen = max(last_seen, beat.expires_at)
    ranked = sorted(alive, key=lambda name: (name != step.agent, -_score(alive[name], at), name))
    first = next((name for name in ranked if step.agent in (None, name)), None)
    restarting = not first and at.now < last_seen + timedelta(seconds=load.queue_wait)
    if step.optional:
        slow = first and _queue_seconds(alive[first]) > DROP_SHARE * load.queue_wait
        return Route(first, tuple(ranked), restarting, dropped=at.backlogged or bool(slow))
    if not first:
        return Route(
            None, tuple(ranked), restarting, room=UNMEASURED_ROOM if restarting else float("inf")
        )
    return Route(first, tuple(ranked), room=sum(_room(beat, load) for beat in alive[first]))


def _score(replicas: Sequence[Heartbeat], at: AgentLoad) -> float:
    """Return fit times success rate, less for each second that a task would take."""
    agent = replicas[-1].announcement
    record = at.records.get(agent.name) or TrackRecord(at.now)
    weight = record.weight(at.now)
    answered = record.answered * weight + 1
    success = answered / (answered + record.failed * weight)
    latency = (record.seconds * weight + agent.promised_latency) / answered
    return agent.fit * success / (1 + latency + _queue_seconds(replicas))


def _queue_seconds(replicas: Sequence[Heartbeat]) -> float:
    rates = (b.rate or b.announcement.lanes / b.announcement.promised_latency for b in replicas)
    return sum(beat.queued for beat in replicas) / sum(rates)


def _room(beat: Heartbeat, load: LoadSettings) -> float:
    waiting = beat.rate * QUEUE_SHARE * load.queue_wait if beat.rate else UNMEASURED_ROOM
    return beat.announcement.lanes + waiting
