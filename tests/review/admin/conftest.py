import pytest

from tests.harness import Deployment
from tests.orchestrator.life import AUTOMATIC_REFUNDS
from tests.scripted import EVERYONE
from tests.shop import Shop


@pytest.fixture(scope="module")
async def shop():
    async with Shop().running() as shop:
        yield shop


@pytest.fixture(scope="module")
async def api(tmp_path_factory, shop):
    """In one process only. `test_queries` and `test_rollouts` also run on Kafka and Postgres."""
    deployment = Deployment({"data_dir": tmp_path_factory.mktemp("data")})
    settings = {"shop": shop.settings, "after_sales": AUTOMATIC_REFUNDS}
    async with deployment.running(*EVERYONE, autonomy="threshold", **settings) as client:
        yield client
