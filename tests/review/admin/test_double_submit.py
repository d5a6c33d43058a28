"""A second click, a reload or a stale page does nothing that the admin did not ask for."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from deskhand.features.accounts import Sessions
from deskhand.features.controls.dead_letter_store import DeadLetter, DeadLetters
from tests.review.browsing import PASSWORD, updated_until


async def click_twice(page, button):
    """The second click lands where the button is on the next page, while no time passes there."""
    await page.clock.install()
    await page.clock.pause_at(datetime.now(UTC) + timedelta(hours=1))
    async with page.expect_navigation():
        await button.click()
    await button.click(force=True)


async def send_twice(page, form, **typed):
    """As a browser with no scripts would. Returns the second answer."""
    fields = await form.evaluate("form => Object.fromEntries(new FormData(form))") | typed
    address = await form.get_attribute("action") or page.url
    assert (await page.request.post(address, form=fields)).ok
    return await page.request.post(address, form=fields)


async def audited(api, action):
    entries = (await api.json("GET", "/v1/audit"))["items"]
    return [entry["subject"] for entry in entries if entry["action"] == action]


@pytest.mark.parametrize("width", [1280, 360])
async def test_stop_keeps_its_place_so_a_second_click_never_allows_answers(visitors, api, width):
    page = await visitors.open(api, viewport={"width": width, "height": 700})
    await page.goto("/console/agents")
    box = await page.locator("#stop").bounding_box()
    await page.locator("#stop").click()
    await expect(page.locator("#allow")).to_be_enabled()
    await page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    await expect(page.locator("#stop")).to_be_disabled()
    assert (await api.json("GET", "/v1/switches"))["autonomy_off"]
    await page.locator("#allow").click()
    await expect(page.locator("#stop")).to_be_enabled()


async def test_a_second_click_leaves_a_switch_as_the_first_set_it(page, api):
    await page.goto("/console/agents")
    switch = page.get_by_role("switch", name="orders")
    await click_twice(page, switch)
    await page.clock.resume()
    await expect(switch).to_be_enabled()
    assert (await api.json("GET", "/v1/switches"))["steps"] == ["orders"]
    await switch.click()
    await expect(switch).not_to_be_checked()


async def test_a_switch_that_another_admin_has_just_moved_ignores_a_click(page, api):
    await page.clock.install()
    await page.goto("/console/agents")
    await page.clock.pause_at(datetime.now(UTC) + timedelta(hours=1))
    await api.json("PUT", "/v1/switches/steps/reply", json={"on": True})
    await updated_until(page, page.get_by_role("switch", name="reply", checked=True))
    await page.get_by_role("switch", name="reply").click(force=True)
    await page.reload()
    assert (await api.json("GET", "/v1/switches"))["steps"] == ["reply"]
    await api.json("PUT", "/v1/switches/steps/reply", json={"on": False})


@pytest.mark.parametrize(("shown", "since"), [("admin", "reviewer"), ("reviewer", "admin")])
async def test_a_password_reset_from_a_stale_page_leaves_the_role(page, api, shown, since):
    async def role():
        users = (await api.json("GET", "/v1/users"))["items"]
        return next(user["role"] for user in users if user["name"] == name)

    async def edit():
        await page.get_by_role("row", name=name).get_by_role("button").click()
        return page.get_by_role("dialog")

    name = f"was-{shown}"
    await api.json("POST", "/v1/users", json={"name": name, "password": PASSWORD, "role": shown})
    await page.goto("/console/accounts")
    await api.json("PATCH", f"/v1/users/{name}", json={"role": since})
    await (await edit()).get_by_label("New password").fill(f"new {PASSWORD}")
    async with page.expect_navigation():
        await page.get_by_role("button", name="Save").click()
    assert await role() == since
    await Sessions(api.host.runtime.database).sign_in(name, f"new {PASSWORD}", address="test")

    await (await edit()).get_by_label("Role").select_option(shown)
    async with page.expect_navigation():
        await page.get_by_role("button", name="Save").click()
    assert await role() == shown


async def test_reloading_issues_no_other_key_even_after_the_first_is_revoked(page, api):
    await page.goto("/console/accounts/keys")
    await page.get_by_label("Name").fill("shop")
    await page.get_by_role("button", name="Issue the key").dblclick()
    await expect(page.get_by_label("Copy the new key")).to_be_visible()
    await page.reload()
    await expect(page.get_by_role("alert")).to_contain_text("issued already")
    (key,) = (await api.json("GET", "/v1/keys"))["items"]
    await api.delete(f"/v1/keys/{key['id']}")
    await page.reload()
    assert await audited(api, "key.issue") == ["shop"]

    await page.get_by_label("Name").fill("shop")
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Copy the new key")).to_be_visible()


async def test_a_user_or_an_article_that_is_sent_twice_is_made_once(page, api):
    await page.goto("/console/accounts")
    form = page.get_by_role("form", name="Add a user")
    await send_twice(page, form, action="add", name="dora", password=PASSWORD)
    assert (await audited(api, "user.add")).count("dora") == 1

    await page.goto("/console/articles/new")
    assert (await send_twice(page, page.locator("[data-guarded]"), title="？", body="Yes.")).ok
    assert len(await audited(api, "articles.add")) == 1


async def test_a_redrive_that_is_sent_twice_is_made_once(page, api):
    letter = DeadLetter("a" * 32, datetime.now(UTC), "reply", "a", b"{", "", "invalid")
    await DeadLetters(api.host.runtime.database).add([letter])
    await page.goto("/console/dead-letters")
    again = await send_twice(page, page.locator("form:has(#redrive-all)"))
    assert "redriven or deleted already" in await again.text()
    assert await audited(api, "dead_letter.redrive") == ["all"]
