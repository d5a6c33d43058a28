import asyncio

import pytest

from deskhand.features.accounts import ApiKeys, AuditLog, NewKey, Scope, TooManyKeys, UnknownKey
from tests.harness import KEY, eventually

SHOP = NewKey(name="shop", scopes=["submit"])


async def test_a_key_works_at_once_everywhere_and_stops_once_revoked(
    replicas, settings, monkeypatch
):
    monkeypatch.setattr("deskhand.features.accounts.keys.CACHE_SECONDS", 0.1)
    here, there = (ApiKeys(database, settings()) for database in replicas)
    assert await there.identify("dh_unknown") is None
    issued = await here.issue(SHOP, by="boss")
    caller = await there.identify(issued.key)
    assert caller == await here.identify(issued.key)
    assert (caller.name, [s for s in Scope if caller.may(s)]) == ("key:shop", [Scope.SUBMIT])

    async def is_refused():
        return await there.identify(issued.key) is None

    await here.revoke(issued.id, by="boss")
    assert await here.identify(issued.key) is None
    await eventually(is_refused)
    with pytest.raises(UnknownKey):
        await here.revoke(issued.id, by="boss")
    entries = await AuditLog(replicas[0]).page(limit=5, by="boss", subject="shop")
    assert [entry.action for entry in entries] == ["key.revoke", "key.issue"]


async def test_requests_share_one_query(replicas, settings, monkeypatch):
    monkeypatch.setattr("deskhand.features.accounts.keys.CACHE_SECONDS", 600)
    keys = ApiKeys(replicas[0], settings())
    issued = await keys.issue(SHOP, by="boss")
    reads, read = [], replicas[0].read
    monkeypatch.setattr(replicas[0], "read", lambda: reads.append(1) or read())
    assert await keys.identify(issued.key)
    assert all(await asyncio.gather(*(keys.identify(key) for key in [issued.key, KEY] * 50)))
    assert len(reads) == 1
    assert not any(await asyncio.gather(*(keys.identify(f"dh_{n}") for n in range(100))))
    assert len(reads) <= 3


async def test_one_replica_generates_an_admin_key_which_a_configured_one_displaces(
    replicas, settings
):
    both = [ApiKeys(database, settings(api_key=None)) for database in replicas]
    [key] = filter(None, await asyncio.gather(*(keys.generate() for keys in both)))
    assert (await both[1].identify(key)).may(Scope.ADMIN)
    assert await both[1].generated() == key
    assert await both[1].identify("") is None
    configured = ApiKeys(replicas[0], settings())
    assert (await configured.identify(key), await configured.all()) == (None, [])
    assert (await configured.identify(KEY)).may(Scope.ADMIN)


async def test_a_revoked_generated_key_is_replaced_at_the_next_start(replicas, settings):
    keys = ApiKeys(replicas[0], settings(api_key=None))
    old = await keys.generate()
    await keys.revoke((await keys.all())[0].id, by="boss")
    assert await keys.generated() is None
    assert await keys.generate() == await keys.generated() != old


async def test_the_number_of_keys_is_limited(replicas, settings, monkeypatch):
    monkeypatch.setattr(TooManyKeys, "limit", 1)
    keys = ApiKeys(replicas[0], settings())
    await keys.issue(SHOP, by="boss")
    with pytest.raises(TooManyKeys):
        await keys.issue(SHOP, by="boss")
