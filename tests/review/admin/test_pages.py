"""The dashboard, the agents and the page that tries a ticket, in Chromium."""

from datetime import UTC, datetime

from playwright.async_api import expect
from sqlalchemy import func, select

from deskhand.features.controls.dead_letter_store import DeadLetter, DeadLetters
from deskhand.infra.store.tables import metadata
from deskhand_review.admin import gap_finder
from tests.builders import order
from tests.harness import eventually
from tests.review.browsing import MARKUP, assert_accessible, assert_inert

PAGES = ("dashboard", "agents", "dead-letters", "rollouts", "articles", "articles/upload", "try")


async def rows(api, *tables):
    async with api.host.runtime.database.read() as connection:
        counts = (select(func.count()).select_from(metadata.tables[name]) for name in tables)
        return [await connection.scalar(count) for count in counts]


async def test_an_empty_installation_fits_a_phone_in_chinese_and_says_what_to_do(
    visitors, api, monkeypatch
):
    monkeypatch.setattr(gap_finder, "MIN_CACHE_SECONDS", 0)
    monkeypatch.setattr(gap_finder, "CACHE_FACTOR", 0)
    page = await visitors.open(api, locale="zh-CN", viewport={"width": 360, "height": 700})
    for path in PAGES:
        assert (await page.goto(f"/console/{path}")).ok, path
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, path
    await expect(page.get_by_role("heading", name="添加帮助文章")).to_be_visible()


async def test_a_trial_shows_a_refund_but_makes_none_and_counts_for_nothing(page, api, shop):
    shop.orders = [order(today=datetime.now(UTC))]
    kept = ("effects", "outcomes", "totals", "review_queue", "documents")
    before = await rows(api, *kept)
    await page.goto("/console/try")
    await page.get_by_label("Customer id").fill("ann")
    await page.get_by_label("The customer's message").fill("Please refund order A-1042.")
    await page.keyboard.press("Control+Enter")
    await expect(page.locator("#trial")).to_contain_text("79.00 USD for order A-1042")
    await expect(page.locator("#trial")).to_contain_text("once the customer confirms")
    assert (shop.booked, await rows(api, *kept)) == ([], before)
    assert (await api.json("GET", "/v1/tickets"))["items"] == []
    await assert_accessible(page)

    for name in ("body", "subject", "customer_id"):
        await page.locator(f"[name={name}]").fill(MARKUP)
    async with page.expect_navigation():
        await page.get_by_role("button", name="Try it").click()
    await assert_inert(page)
    await expect(page.get_by_label("Subject")).to_have_value(MARKUP)


async def test_the_dashboard_tells_success_from_silence_and_leads_from_a_gap_to_an_article(
    page, api, embedder, monkeypatch
):
    async def shows_a_gap():
        await page.reload()
        return await page.locator(".gap").count()

    monkeypatch.setattr(api.host.runtime, "_embedder", embedder)
    liked, disliked, _ = [await api.ask("Where is my parcel?") for _ in range(3)]
    for ticket, helpful in ((liked, True), (disliked, False)):
        path = f"/v1/tickets/{ticket['id']}/feedback?wait=30"
        await api.json("POST", path, json={"helpful": helpful})
    await api.review(await api.ask("I am unsure where it is."), "approve")
    await api.review(await api.ask(f"unsure about kayaks {MARKUP}"), "edit", reply="We have none.")
    await api.ask(f"unsure about a kayak {MARKUP}")

    await page.goto("/console/dashboard?period=24h")
    await eventually(shows_a_gap)
    await expect(page.locator(".tally strong")).to_have_text(["1", "1", "1", "1", "1", "0", "1"])
    await expect(page.locator(".stat").first).to_contain_text("40%20% more were silent")
    await expect(page.locator("#handoffs li").first).to_have_text("Low confidence 3")
    await assert_inert(page)
    await assert_accessible(page)

    await page.get_by_role("link", name="Write an article").click()
    await expect(page.locator("[name=body]")).to_have_value("We have none.")
    await assert_inert(page)


async def test_the_kill_switch_sends_tickets_to_people_until_it_is_lifted(page, api):
    async def ends_with(reason):
        return (await api.ask("Hello"))["handoff_reason"] == reason

    await page.goto("/console/agents")
    await page.get_by_role("button", name="Stop automatic answers").click()
    await expect(page.get_by_text("Stopped by ada")).to_be_visible()
    await eventually(lambda: ends_with("autonomy_off"))
    await page.get_by_role("button", name="Allow automatic answers").click()
    await eventually(lambda: ends_with(None))


async def test_steps_and_intents_are_switched_by_keyboard(page, api):
    await page.goto("/console/agents")
    await expect(page.get_by_role("row", name="knowledge")).to_contain_text("Healthy")
    await page.get_by_role("switch", name="orders").press("Space")
    await expect(page.get_by_role("switch", name="orders")).to_be_checked()
    await page.get_by_role("combobox", name="Intent").fill(MARKUP)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("switch", name=MARKUP)).to_be_checked()
    switches = await api.json("GET", "/v1/switches")
    assert (switches["steps"], switches["intents"]) == (["orders"], [MARKUP])
    await assert_inert(page)
    await assert_accessible(page)
    await page.get_by_role("switch", name=MARKUP).press("Enter")
    await expect(page.get_by_role("switch", name=MARKUP)).to_have_count(0)


async def test_dead_letters_are_shown_as_text_redriven_and_deleted(page, api):
    letters, now = DeadLetters(api.host.runtime.database), datetime.now(UTC)
    value = b"\xff" + MARKUP.encode()
    await letters.add([DeadLetter(n * 32, now, "reply", n, value, "", MARKUP) for n in "ab"])
    await page.goto("/console/dead-letters")
    await assert_inert(page)
    await assert_accessible(page)
    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Delete").first.click()
    await expect(page.get_by_role("heading", name="1 message")).to_be_visible()
    await page.get_by_role("button", name="Redrive", exact=True).click()

    async def has_failed_again():
        return [(one.key, one.error == MARKUP) for one in await letters.page(limit=9)] == [
            ("b", False)
        ]

    await eventually(has_failed_again)


async def test_a_reviewer_may_look_but_not_steer(visitors, api):
    page = await visitors.open(api, "bo", "reviewer")
    await page.goto("/console/agents")
    await expect(page.get_by_role("switch", name="reply")).to_be_disabled()
    await expect(page.get_by_role("button", name="Stop automatic answers")).to_have_count(0)
    token = await page.locator("[name=form_token]").first.input_value()
    form = {"form_token": token, "on": "true", "name": "reply", "id": "b" * 32}
    form |= {"agent": "reply-v2", "phase": "full"}
    switches = (f"switches/{kind}" for kind in ("autonomy-off", "steps", "intents"))
    for path in (*switches, "rollouts", "dead-letters/redrive", "dead-letters/delete"):
        assert (await page.request.post(f"/console/{path}", form=form)).status == 403, path
