import pytest
from argon2 import PasswordHasher, profiles

from deskhand.features.accounts import hashing
from deskhand.infra.store import Database
from deskhand.infra.store.migrations import migrate
from deskhand.infra.store.tables import accounts, operations


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(hashing, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture(scope="session")
async def shared(new_deployment):
    deployment = await new_deployment()
    pools = [Database.from_settings(deployment.settings()) for _ in range(2)]
    await migrate(pools[0])
    yield deployment, pools
    for pool in pools:
        await pool.close()


@pytest.fixture
async def replicas(shared):
    """Two replicas' connections to one database, which has no accounts."""
    _, pools = shared
    tables = (accounts.users, accounts.sessions, accounts.api_keys, accounts.audit_log)
    async with pools[0].transaction() as connection:
        for table in (*tables, operations.rate_limits):
            await connection.execute(table.delete())
    return pools


@pytest.fixture
def settings(shared):
    return shared[0].settings
