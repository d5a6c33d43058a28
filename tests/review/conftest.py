import pytest
from playwright.async_api import async_playwright

from deskhand_review.reviewer import ticket_pages
from tests.harness import PATIENCE, Deployment
from tests.review.browsing import Visitors
from tests.scripted import EVERYONE
from tests.shop import Shop


@pytest.fixture(scope="session")
async def browser(chromium):
    quiet = ["--disable-background-networking", "--disable-component-update"]
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
async def visitors(browser, monkeypatch):
    """A test fails if a page of its broke the content security policy, or a script failed."""
    monkeypatch.setattr(ticket_pages, "DECISION_SECONDS", PATIENCE)  # the machine may be busy
    async with Visitors(browser) as visitors:
        yield visitors
    assert visitors.errors == []


@pytest.fixture(scope="module")
async def api(new_deployment):
    """A system of scripted agents, shared by a module's tests."""
    async with (await new_deployment()).running(*EVERYONE) as client:
        yield client


@pytest.fixture
async def page(visitors, api):
    """Blank, and signed in as the admin "ada"."""
    return await visitors.open(api)


@pytest.fixture(scope="module")
async def embedded(tmp_path_factory):
    """As `api`, for what does not depend on the bus or the database. It also has a `shop`."""
    deployment = Deployment({"data_dir": tmp_path_factory.mktemp("data")})
    console = {"jaeger_url": "http://jaeger.example/"}
    async with (
        Shop().running() as shop,
        deployment.running(*EVERYONE, shop=shop.settings, console=console) as client,
    ):
        client.shop = shop
        yield client
