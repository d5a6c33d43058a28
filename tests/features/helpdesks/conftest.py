import pytest

from tests.features.helpdesks.office import office
from tests.harness import Deployment


@pytest.fixture(scope="module")
async def place(tmp_path_factory):
    """Embedded: these rules are the same on any bus, and `test_conversation` runs on both."""
    async with office(Deployment({"data_dir": tmp_path_factory.mktemp("data")})) as place:
        yield place


@pytest.fixture(params=["chatwoot", "zammad"])
def helpdesk(place, request):
    return place.helpdesks[request.param]


@pytest.fixture
def chatwoot(place):
    return place.helpdesks["chatwoot"]


@pytest.fixture
def zammad(place):
    return place.helpdesks["zammad"]
