"""Fixtures for real services. One that is missing is a skip for a user, and a failure in CI."""

import logging
import os
import shutil
import uuid
from pathlib import Path

import asyncpg
import pytest
import structlog
from hypothesis import settings as hypothesis_settings
from structlog.processors import KeyValueRenderer, format_exc_info

from deploy.native import Stack, missing
from deskhand.infra.settings import EmbeddingSettings, SetupError
from deskhand.infra.store import Database
from deskhand.infra.store.migrations import migrate
from tests.harness import Deployment

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

structlog.configure([format_exc_info, KeyValueRenderer()])  # the default takes seconds on an error
logging.getLogger("deskhand.work").setLevel("INFO")  # shown when a test fails

for variable in [name for name in os.environ if name.startswith(("DESKHAND_", "OTEL_"))]:
    del os.environ[variable]


TESTS = Path(__file__).parent
EXTERNAL_FIXTURES = {"native", "chromium", "embedder", "llama"}
"""The fixtures that start another program or download a model."""


def pytest_itemcollected(item):
    """Mark a test as `external` if it uses one of those fixtures, however indirectly."""
    if EXTERNAL_FIXTURES.intersection(item.fixturenames):
        item.add_marker(pytest.mark.external)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Run the slowest folders first, so that no worker begins one when the rest are done."""
    slowest = ("drills", "system", "cli", "deploy", "review", "llm")
    rank = {folder: place for place, folder in enumerate(slowest)}
    items.sort(key=lambda item: rank.get(item.path.relative_to(TESTS).parts[0], len(rank)))


def require(problem):
    if problem:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(problem)


@pytest.fixture(scope="session")
def native():
    require(missing())


@pytest.fixture(scope="session")
def infrastructure(native):
    with Stack() as stack:
        stack.start("kafka", "postgres")
        yield stack


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    require(not path and "Chromium is not on the PATH. On Debian: apt-get install chromium")
    return path


@pytest.fixture(scope="session")
def embedder():
    from deskhand.infra.embeddings.embedder import Embedder

    try:
        return Embedder(EmbeddingSettings())
    except SetupError as error:
        require(str(error))


@pytest.fixture(
    scope="session",
    params=["memory+sqlite", pytest.param("kafka+postgres", marks=pytest.mark.external)],
)
def new_deployment(request, tmp_path_factory):
    """A factory of empty deployments. Its users run on both buses and both databases."""
    stack = request.getfixturevalue("infrastructure") if "kafka" in request.param else None

    async def new():
        name = f"test_{uuid.uuid4().hex[:12]}"
        settings = {"data_dir": tmp_path_factory.mktemp("data")}
        if stack:
            connection = await asyncpg.connect(stack.database_url)
            await connection.execute(f"CREATE DATABASE {name}")
            await connection.close()
            settings["database_url"] = f"{stack.database_url.rpartition('/')[0]}/{name}"
            settings["kafka"] = {
                "bootstrap_servers": stack.kafka_servers,
                "topic_prefix": name,
                "partitions": 2,
            }
        return Deployment(settings)

    return new


@pytest.fixture
async def deployment(new_deployment):
    return await new_deployment()


@pytest.fixture
async def database(deployment):
    database = Database.from_settings(deployment.settings())
    await migrate(database)
    yield database
    await database.close()


@pytest.fixture(scope="session")
async def demo(new_deployment, embedder):
    """A client of a whole system with the demo, shared by the tests that can share one."""
    async with (await new_deployment()).running(demo=True) as client:
        yield client
