from datetime import timedelta

import pytest

from deskhand.store import Database
from deskhand.store.migrations import migrate


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr("deskhand.care.eraser.SETTLE", timedelta(0))
    monkeypatch.setattr("deskhand.services.gateway.care.ERASE_SECONDS", 0.1)


@pytest.fixture
async def sqlite(tmp_path):
    """For logic that is the same on both databases."""
    database = Database(f"sqlite:///{tmp_path}/deskhand.db")
    await migrate(database)
    yield database
    await database.close()
