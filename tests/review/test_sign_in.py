"""Getting in and out, in Chromium."""

from playwright.async_api import expect

from tests.harness import KEY
from tests.review.browsing import PASSWORD, assert_accessible


async def test_the_first_admin_needs_the_api_key_and_then_only_a_password(visitors, api):
    page = await visitors.open(api, name=None)
    await page.goto("/")
    await assert_accessible(page)
    for key in ("wrong", KEY):
        await page.get_by_label("Admin API key").fill(key)
        await page.get_by_label("Name").fill("first")
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button", name="Create the account").click()
    await expect(page.get_by_role("link", name="Accounts")).to_be_visible()
    await assert_accessible(page)
