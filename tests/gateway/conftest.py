import pytest

from tests.scripted import EVERYONE


@pytest.fixture(scope="session")
async def api(new_deployment):
    """Answers every ticket alone, unless it has the word "unsure"."""
    settings = {"autonomy": "threshold", "learn_from_reviews": False}
    async with (await new_deployment()).running(*EVERYONE, **settings) as client:
        yield client
