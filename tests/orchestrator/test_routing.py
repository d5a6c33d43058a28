from datetime import timedelta

import pytest

from deskhand.contracts.registry import Announcement, Heartbeat
from deskhand.infra.settings import LoadSettings, Step
from deskhand_orchestrator.policies.routing import AgentLoad, TrackRecord, build_routes
from tests.builders import NOON


def beat(name, *, fit=1, queued=0, rate=100, dead_for=-10, skill="search_articles"):
    announcement = Announcement(
        name=name, version="1", skills=(skill,), fit=fit, promised_latency=0.1, lanes=1
    )
    expires_at = NOON - timedelta(seconds=dead_for)
    return Heartbeat(
        replica=name, announcement=announcement, queued=queued, rate=rate, expires_at=expires_at
    )


def record(seconds, *, ago=0):
    track = TrackRecord(NOON - timedelta(seconds=ago))
    for _ in range(10):
        track.add(track.at, seconds)
    return track


def route(*heartbeats, step=(), others=(), **situation):
    plan = [Step(name="find", skill="search_articles", **dict(step)), *others]
    long_ago = NOON - timedelta(hours=1)
    return build_routes(plan, LoadSettings(), AgentLoad(heartbeats, NOON, long_ago, **situation))[
        "find"
    ]


@pytest.mark.parametrize(
    ("a", "records"),
    [
        ({"fit": 0.5}, {}),
        ({"queued": 500}, {}),
        ({}, {"a": record(2)}),
        ({}, {"a": record(None)}),
    ],
    ids=["fit", "queue", "latency", "success"],
)
def test_each_measure_moves_an_agent_down(a, records):
    assert route(beat("a"), beat("b")).agents == ("a", "b")
    assert route(beat("a", **a), beat("b"), records=records).agents == ("b", "a")


def test_an_agent_that_failed_long_ago_gets_another_chance():
    assert route(beat("a"), beat("b", fit=0.8), records={"a": record(None, ago=300)}).first == "a"


def test_only_live_agents_with_the_skill_are_listed():
    found = route(beat("dead", dead_for=1), beat("other", skill="find_similar"), beat("b"))
    assert found.agents == ("b",)


def test_an_agent_lives_while_any_replica_does():
    assert route(beat("a", dead_for=1), beat("a")).first == "a"


def test_a_missing_agent_is_awaited_only_for_the_queue_wait_limit():
    assert route(beat("a", dead_for=29)).restarting
    assert not route(beat("a", dead_for=31)).restarting


def test_an_agent_named_by_a_step_is_first_there_and_gets_no_other_steps_work():
    heartbeats = beat("a"), beat("status", fit=0.1)
    reserving = Step(name="status", skill="search_articles", agent="status")
    assert route(*heartbeats, step={"agent": "status"}).agents == ("status", "a")
    assert route(*heartbeats, others=[reserving]).agents == ("a",)


def test_a_slow_agent_has_room_for_fewer_tickets_and_replicas_add_room():
    slow = beat("a", rate=2)
    assert (route(slow).room, route(slow, slow).room) == (16, 32)


def test_only_optional_steps_are_dropped_under_backlog_or_behind_their_own_queue():
    optional = {"optional": True}
    assert route(beat("a"), step=optional, backlogged=True).dropped
    assert route(beat("a", queued=2000), step=optional).dropped
    assert not route(beat("a"), step=optional).dropped
    assert not route(beat("a", queued=2000), backlogged=True).dropped
