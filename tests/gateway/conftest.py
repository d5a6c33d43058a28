import pytest

from tests.scripted import EVERYONE


@pytest.fixture(scope="session")
async def api(new_deployment):
    """Answers every ticket alone, unless it has the word "unsure"."""
    async with (await new_deployment()).running(*EVERYONE, autonomy="threshold") as client:
        yield client
