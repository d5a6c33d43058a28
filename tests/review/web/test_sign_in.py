"""Getting in and out, and the admin's pages, in Chromium."""

import httpx
import pytest
from playwright.async_api import expect

from tests.harness import KEY, Client, Deployment
from tests.review.browsing import MARKUP, PASSWORD, assert_accessible, session_of, sign_in
from tests.scripted import EVERYONE


async def test_a_new_installation_is_set_up_with_its_key_and_opens_on_the_trial(visitors, tmp_path):
    async with Deployment({"data_dir": tmp_path}).running(*EVERYONE) as api:
        page = await visitors.open(api, name=None)
        await page.goto("/")
        await assert_accessible(page)
        for key in ("wrong", KEY):
            await page.get_by_label("Admin API key").fill(key)
            await page.get_by_label("Name").fill("first")
            await page.get_by_label("Password").fill(PASSWORD)
            await page.get_by_role("button", name="Create the account").click()
            if key != KEY:
                await expect(page.get_by_role("alert")).to_contain_text("not an admin API key")
        await page.wait_for_url("**/console/try")

        await page.goto("/console/password")
        await page.get_by_label("Current password").fill(PASSWORD)
        await page.get_by_label("New password").fill(PASSWORD.upper())
        await page.keyboard.press("Enter")
        await page.wait_for_url("**/console/try")

        await page.goto("/console/queue")
        cookies = await page.context.cookies()
        await page.locator("summary", has_text="first").click()
        await page.get_by_role("button", name="Sign out").click()
        await page.wait_for_url("**/console/login")
        await page.context.add_cookies(cookies)
        await page.goto("/console/tickets?q=ann")
        await sign_in(page, "first")
        await expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
        await sign_in(page, "first", PASSWORD.upper())
        await page.wait_for_url("**/console/tickets?q=ann")


@pytest.fixture
async def http(embedded):
    """Signed in as the reviewer "bob", with no browser."""
    await session_of(embedded, "ada", "admin")
    cookies = {"deskhand_session": await session_of(embedded, "bob", "reviewer")}
    async with httpx.AsyncClient(base_url=embedded.base_url, cookies=cookies, timeout=30) as http:
        yield http


@pytest.mark.slow
async def test_guessing_is_throttled_and_says_so_in_the_readers_language(http):
    form, chinese = {"name": MARKUP, "password": "guess"}, {"Accept-Language": "zh-CN"}
    answers = [await http.post("/console/login", data=form, headers=chinese) for _ in range(6)]
    assert [answer.status_code for answer in answers] == [401] * 5 + [429]
    assert "请一分钟后再试" in answers[-1].text
    assert "<b>" not in answers[-1].text


@pytest.mark.slow
async def test_signing_in_leads_to_no_other_site_and_comes_from_none(http):
    form = {"name": "bob", "password": PASSWORD}
    answer = await http.post("/console/login?next=//shop.example/console/", data=form)
    assert answer.headers["Location"] == "/console"
    answer = await http.post("/console/login", data=form, headers={"Sec-Fetch-Site": "cross-site"})
    assert answer.status_code == 403


async def test_a_form_needs_its_token_and_the_accounts_need_an_admin(http, embedded):
    ticket = await embedded.ask("Hello")
    form = {"round": 1, "action": "close", "form_token": "guessed"}
    assert (await http.post(f"/console/tickets/{ticket['id']}", data=form)).status_code == 403
    assert (await embedded.ticket(ticket, wait=1))["stage"] == "needs_human"
    for path in ("", "/keys", "/audit"):
        assert (await http.get(f"/console/accounts{path}")).status_code == 403


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/nothing", 404),
        ("/static/nothing.css", 404),
        ("/logout", 405),
        ("/tickets/nothing", 404),
        ("/tickets/%00/trail", 404),
        ("/queue?after=99999999999999999999-x", 422),
        (f"/queue?after={'9' * 17}-{'a' * 32}&q=%00%25'&reason=none&intent=%00", 200),
        ("/tickets?status=lost", 422),
        ("/tickets?status=&q=%00", 200),
    ],
)
async def test_a_bad_address_gets_a_page(http, path, status):
    answer = await http.get(f"/console{path}")
    assert (answer.status_code, answer.headers["Content-Type"][:9]) == (status, "text/html")


async def test_an_unknown_address_leaves_the_api_and_a_stray_slash_alone(http):
    assert "Sign out" in (await http.get("/console/nothing")).text
    assert (await http.get("/console/queue/", follow_redirects=False)).status_code == 307
    for path in ("/v1/nothing", "/consoles"):
        assert (await http.get(path)).json()["status"] == 404


async def test_an_admin_manages_users_and_keys_and_it_is_on_record(visitors, embedded):
    page = await visitors.open(embedded)
    page.on("dialog", lambda dialog: dialog.accept())
    await page.goto("/console/accounts")
    adding = page.get_by_role("form", name="Add a user")
    await adding.get_by_label("Name").fill("cleo")
    await adding.get_by_label("Password").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await page.get_by_role("row", name="cleo").get_by_role("button").click()
    await page.get_by_role("button", name="Disable").click()
    await expect(page.get_by_role("row", name="cleo Disabled")).to_be_visible()
    await assert_accessible(page)
    await page.get_by_role("row", name="ada").get_by_role("button").click()
    await page.get_by_role("button", name="Delete").click()
    await expect(page.get_by_role("alert")).to_contain_text("last admin")

    await page.goto("/console/accounts/keys")
    await page.get_by_label("Name").fill("shop")
    await page.keyboard.press("Enter")
    key = await page.get_by_label("Copy the new key").input_value()
    await assert_accessible(page)
    async with Client(embedded.base_url, key) as shop:
        assert "id" in await shop.ask("Hello", wait=0)
        await page.goto("/console/accounts/keys")
        assert key not in await page.content()
        await page.get_by_role("button", name="Revoke").click()
        await expect(page.get_by_text("The key is revoked.")).to_be_visible()
    assert "shop" not in (await embedded.get("/v1/keys")).raise_for_status().text

    await page.goto("/console/accounts/audit?by=ada")
    actions = await page.locator("tbody .badge").all_text_contents()
    assert actions == ["key.revoke", "key.issue", "user.change", "user.add"]
