"""Computes each agent's health from its replicas' heartbeats and the latest messages. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import Failed, StepRemedied
from deskhand.contracts.registry import Announcement, Heartbeat
from deskhand.features.controls.shadow_comparison import Performance


class AgentHealth(NamedTuple):
    """An agent's live replicas and recent performance."""

    agent: Announcement
    alive: list[Heartbeat]
    expires_at: datetime
    """When the latest heartbeat of any replica expires."""
    performance: Performance

    @property
    def versions(self) -> list[str]:
        return sorted({beat.announcement.version for beat in self.alive} or {self.agent.version})

    @property
    def queued(self) -> int:
        return sum(beat.queued for beat in self.alive)


def agent_health(
    heartbeats: Sequence[Heartbeat], messages: Sequence[Envelope], now: datetime
) -> list[AgentHealth]:
    """Return the health of each agent, in order of name."""
    replicas = defaultdict[str, list[Heartbeat]](list)
    for beat in sorted(heartbeats, key=lambda beat: beat.expires_at):
        replicas[beat.announcement.name].append(beat)
    seconds, errors = _latencies_and_errors(messages)
    return [
        AgentHealth(
            agent=beats[-1].announcement,
            alive=[beat for beat in beats if beat.is_alive(now)],
            expires_at=beats[-1].expires_at,
            performance=Performance.of(seconds[name], errors=errors[name]),
        )
        for name, beats in sorted(replicas.items())
    ]


def _latencies_and_errors(
    messages: Sequence[Envelope],
) -> tuple[defaultdict[str, list[float]], Counter[str]]:
    """Return each agent's response times and its count of errors. To decline a task is no error."""
    asked = {message.msg_id: message.timestamp for message in messages if message.reply_by}
    seconds, errors = defaultdict[str, list[float]](list), Counter[str]()
    for message in messages:
        payload = message.payload
        if isinstance(payload, StepRemedied) and payload.agent:
            errors[payload.agent] += payload.cause is not ErrorCode.DECLINED
        elif (since := asked.get(message.in_reply_to or "")) and not isinstance(payload, Failed):
            seconds[message.sender].append((message.timestamp - since).total_seconds())
    return seconds, errors
