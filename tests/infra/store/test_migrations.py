import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from deskhand.infra.settings import SetupError
from deskhand.infra.store import Database, StoreUnavailable
from deskhand.infra.store.migrations import migrate
from deskhand.infra.store.tables import metadata


async def test_services_that_start_together_migrate_once_to_the_tables_in_the_code(deployment):
    databases = [Database.from_settings(deployment.settings()) for _ in range(4)]
    await asyncio.gather(*map(migrate, databases))
    async with databases[0].read() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    await asyncio.gather(*(database.close() for database in databases))
    assert differences == []


async def test_a_newer_database_is_refused(database):
    async with database.transaction() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="Upgrade Deskhand"):
        await migrate(database)


async def test_a_database_that_cannot_be_opened_is_an_outage(tmp_path):
    with pytest.raises(StoreUnavailable, match="unable to open"):
        await migrate(Database(f"sqlite:///{tmp_path}/no/such/folder.db"))


def test_a_url_of_another_database_is_refused_without_showing_its_password():
    with pytest.raises(SetupError, match="postgresql://USER") as refusal:
        Database("mysql://me:secret@host/name")
    assert "secret" not in str(refusal.value)
