"""The console in Chromium, in front of the real services."""

from datetime import UTC, datetime

import pytest
from playwright.async_api import async_playwright, expect

from deskhand.store.findings import Finding, Findings
from tests.builders import NOON, order
from tests.harness import KEY, eventually
from tests.scripted import EVERYONE
from tests.shop import Shop

MARKUP = "unsure <b>bold</b></textarea><script>document.title = 'ran'</script>"


@pytest.fixture(scope="module")
async def browser(chromium):
    quiet = ["--disable-background-networking", "--disable-component-update"]
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
async def api(deployment):
    async with deployment.running(*EVERYONE) as client:
        yield client


@pytest.fixture
async def page(browser, api):
    async with await browser.new_context(base_url=str(api.base_url)) as context:
        page = await context.new_page()
        await page.goto("/")
        await sign_in(page, KEY)
        yield page


async def sign_in(page, key):
    await page.get_by_label("API key").fill(key)
    await page.get_by_role("button", name="Sign in").click()


async def open_from_queue(page, text):
    async def listed():
        await page.goto("/console")
        return await page.get_by_role("link", name=text).count()

    await eventually(listed)
    await page.get_by_role("link", name=text).click()


async def test_a_reviewer_approves_edits_and_closes_until_the_queue_is_empty(page, api):
    approved, edited, closed = [await api.ask(text) for text in ("unsure one", "第二个", "third")]
    await open_from_queue(page, "unsure one")
    await expect(page.get_by_text("Low confidence.")).to_be_visible()
    await page.get_by_role("button", name="Approve and send").click()
    await open_from_queue(page, "第二个")
    await page.get_by_label("Draft reply").fill("您好\n已处理")
    await page.get_by_role("button", name="Approve and send").click()
    await open_from_queue(page, "third")
    await page.get_by_role("button", name="Close without a reply").click()
    await expect(page.get_by_text("Nothing is waiting here")).to_be_visible()

    reply = (await api.ticket(approved))["reply"]
    assert (reply["text"], reply["citations"]) == (approved["draft"]["text"], ["tracking"])
    assert (await api.ticket(edited))["reply"]["text"] == "您好\n已处理"
    assert (await api.ticket(closed))["status"] == "closed"


async def test_a_reviewer_who_was_too_late_is_told_and_keeps_their_text(page, api):
    ticket = await api.ask(MARKUP, subject=MARKUP)
    await open_from_queue(page, "<b>bold</b>")
    await page.get_by_label("Draft reply").fill(MARKUP)
    await api.review(ticket, "approve")
    await page.get_by_role("button", name="Approve and send").click()
    await expect(page.get_by_role("alert")).to_contain_text("someone has decided")
    await expect(page.get_by_label("which was not sent")).to_have_value(MARKUP)
    assert await page.locator("b, script").count() == 0
    assert len((await api.ticket(ticket))["messages"]) == 2


async def test_nothing_is_shown_or_decided_without_a_session_and_its_form_token(page, api):
    path = f"/console/tickets/{(ticket := await api.ask('Hello'))['id']}"
    form = {"turn": "1", "action": "close", "form_token": "guessed"}
    assert (await page.request.post(path, form=form)).url.endswith("/console/login")
    assert (await api.ticket(ticket, wait=1))["stage"] == "needs_human"

    cookies = await page.context.cookies()
    await page.get_by_role("button", name="Sign out").click()
    await page.context.add_cookies(cookies)
    await page.goto(path)
    await sign_in(page, "wrong")
    await expect(page.get_by_role("alert")).to_have_text("That is not the API key.")


async def test_a_refund_is_made_by_its_own_button_and_never_just_announced(browser, deployment):
    async with Shop().running() as shop:
        shop.orders = [order(item="<i>Earbuds</i>", today=datetime.now(UTC))]
        shop.faults.append("refuse")
        async with (
            deployment.running(*EVERYONE, shop=shop.settings) as api,
            await browser.new_context(base_url=str(api.base_url)) as context,
        ):
            page = await context.new_page()
            await page.goto("/")
            await sign_in(page, KEY)
            ticket = await api.ask("Please refund my earbuds", customer_id="ann")
            await open_from_queue(page, "Please refund")
            await expect(page.get_by_text("<i>Earbuds</i>", exact=True)).to_be_visible()
            await page.get_by_role("button", name="Send without it").click()
            await expect(page.get_by_role("alert")).to_contain_text("no refund would be made")
            refund = page.get_by_role("button", name="Make the refund of 79.00 USD and send")
            await refund.click()
            await expect(page.get_by_text("Action refused.")).to_be_visible()
            await refund.click()
            await expect(page.get_by_text("Nothing is waiting")).to_be_visible()
            ticket = await api.ticket(ticket)
    assert (len(shop.booked), ticket["status"]) == (1, "resolved")
    assert ticket["cost"]["person_seconds"] > 0


async def test_a_finding_is_shown_as_text_until_it_is_dismissed(page, api):
    finding = Finding(id="1", ticket_id="a" * 32, summary="Hi", reasons=(MARKUP,), found_at=NOON)
    await Findings(api.host.runtime.database).add([finding])
    await page.goto("/console")
    await expect(page.get_by_text(MARKUP)).to_be_visible()
    await page.get_by_role("button", name="Dismiss").click()
    await expect(page.get_by_text(MARKUP)).to_have_count(0)
    assert (await api.json("GET", "/v1/findings"))["items"] == []
