"""Chromium as a signed-in user, with the checks that every page must pass."""

from contextlib import AsyncExitStack
from functools import cache

from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from deskhand.features.accounts import NewUser, Sessions, Users
from deskhand_review.web.access import SESSION_COOKIE
from tests.harness import PATIENCE, eventually, kinds

PASSWORD = "correct horse battery"
MARKUP = "\"'><b>bold</b></textarea><script>alert(1)</script><img src=x onerror=alert(1)>{x}%s"

expect.set_options(timeout=PATIENCE * 1000)


class Visitors(AsyncExitStack):
    """Opens pages, each in a browser context of its own, and notes their scripts' errors."""

    def __init__(self, browser):
        super().__init__()
        self._browser = browser
        self.errors = []

    async def open(self, api, name="ada", role="admin", **options):
        """`api` is a running system. With no name, nobody is signed in."""
        url = str(api.base_url)
        context = await self._browser.new_context(base_url=url, **options)
        await self.enter_async_context(context)
        if name:
            token = await session_of(api, name, role)
            cookie = {"name": SESSION_COOKIE, "value": token, "path": "/console"}
            await context.add_cookies([{**cookie, "domain": api.base_url.host}])
        page = await context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on("console", self._note_violation)
        return page

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


@cache
def _tokens(api):
    return {}


async def session_of(api, name, role):
    """Makes the user if need be. Hashing is slow, so a session serves for as long as it lasts."""
    database, tokens = api.host.runtime.database, _tokens(api)
    sessions = Sessions(database)
    if name not in tokens:
        await Users(database).add(NewUser(name=name, password=PASSWORD, role=role), by="test")
    if not await sessions.look_up(tokens.get(name, "")):
        tokens[name] = (await sessions.sign_in(name, PASSWORD, address="test")).token
    return tokens[name]


async def sign_in(page, name, password=PASSWORD):
    await page.get_by_label("Name").fill(name)
    await page.get_by_label("Password").fill(password)
    await page.get_by_role("button", name="Sign in").click()


async def queued(api, body, **fields):
    """A new ticket, once it is in the queue."""
    ticket = await api.ask(body, **fields)

    async def is_queued():
        return "review_queued" in kinds(await api.trail(ticket))

    await eventually(is_queued)
    return ticket


async def updated_until(page, shown):
    """Hurries the live updates along, until the locator `shown` finds something."""

    async def is_shown():
        await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        return await shown.is_visible()

    await eventually(is_shown)


async def assert_accessible(page):
    """axe finds nothing serious in light, and colours pass in dark too."""
    await page.emulate_media(color_scheme="light")
    await page.evaluate(Axe().axe_script)
    found = await page.evaluate(_AXE, {})
    await page.emulate_media(color_scheme="dark")
    found += await page.evaluate(_AXE, {"runOnly": ["color-contrast", "link-in-text-block"]})
    await page.emulate_media(color_scheme="light")
    assert found == [], page.url


_AXE = """async (options) => {
    const {violations} = await axe.run({...options, resultTypes: ["violations"], preload: false});
    return violations
        .filter(({impact}) => ["serious", "critical"].includes(impact))
        .map(({id, nodes}) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""


async def assert_inert(page):
    """`MARKUP` is on the page as text, and has made no element."""
    assert "<b>bold</b>" in await page.locator("body").text_content(), page.url
    assert await page.locator("b, body script, img[src=x]").count() == 0, page.url
