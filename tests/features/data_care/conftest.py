from datetime import timedelta

import pytest

from deskhand.infra.store import Database
from deskhand.infra.store.migrations import migrate


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr("deskhand.features.data_care.eraser.SETTLE", timedelta(0))
    monkeypatch.setattr("deskhand_gateway.data_care.ERASE_SECONDS", 0.1)


@pytest.fixture
async def sqlite(tmp_path):
    """For logic that is the same on both databases."""
    database = Database(f"sqlite:///{tmp_path}/deskhand.db")
    await migrate(database)
    yield database
    await database.close()
