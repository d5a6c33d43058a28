import asyncio

import pytest

from deskhand.contracts.cost import Meter
from deskhand.infra.settings.llm import LlmSettings, ModelSettings
from deskhand.infra.store import Database
from deskhand.infra.store.rate_limits import RateLimits
from deskhand.llm import Llm, NoAnswer, rate_limiter
from tests.llm.provider import Provider
from tests.llm.test_client import HELLO, ask


async def test_replicas_never_get_the_same_turn(deployment, database):
    other = Database.from_settings(deployment.settings())
    replicas = [RateLimits(database), RateLimits(other)] * 6
    turns = await asyncio.gather(
        *(r.reserve("k", spacing=2, now=100, latest=110) for r in replicas)
    )
    await other.close()
    assert sorted(filter(None, turns)) == [100, 102, 104, 106, 108, 110]
    assert await replicas[0].reserve("k", spacing=2, now=101, latest=112) == 112
    assert await replicas[0].reserve("k", spacing=2, now=500, latest=500) == 500

    async with Provider(HELLO) as provider:
        settings = LlmSettings(**provider.settings(requests_per_minute=0.1))
        assert await ask(Llm.for_agent("reply", settings, database)) == "hello"
        with pytest.raises(NoAnswer, match="rate limit"):
            await ask(Llm.for_agent("compliance", settings, database), meter := Meter())
    assert (len(provider.requests), meter.calls) == (1, [])


async def test_a_crowd_of_minor_calls_leaves_the_reserved_share(database, monkeypatch):
    async def never_mind(seconds):
        pass

    monkeypatch.setattr(rate_limiter, "time", type("Stopped", (), {"time": lambda: 1_000}))
    monkeypatch.setattr(rate_limiter, "asyncio", type("Hurried", (), {"sleep": never_mind}))
    settings = ModelSettings(base_url="http://127.0.0.1", model="m", requests_per_minute=10)
    minor, critical = (
        rate_limiter.RateLimiter(settings, RateLimits(database), leaves=s) for s in (0.4, 0)
    )
    assert sum([await minor.acquire(max_wait=59) for _ in range(12)]) == 6
    assert sum([await critical.acquire(max_wait=59) for _ in range(12)]) == 4
