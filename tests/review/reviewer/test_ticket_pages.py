"""A reviewer's day, in Chromium, in front of the real services."""

from datetime import UTC, datetime, timedelta

from playwright.async_api import expect

from deskhand.contracts.documents import Article
from deskhand.features.autonomy.findings import Finding, Findings
from deskhand.infra.store.documents import Collection
from deskhand_review.queue.claims import ReviewClaims
from tests.builders import NOON, order
from tests.review.browsing import (
    MARKUP,
    assert_accessible,
    assert_inert,
    queued,
    sign_in,
    updated_until,
)


async def at(page, title):
    """Waits for that page, and for its scripts."""
    await expect(page.get_by_role("heading", level=1)).to_contain_text(title)
    await page.wait_for_load_state()
    await expect(page.locator("#verdicts:disabled")).to_have_count(0)


async def add_article(api, **fields):
    await Collection(api.host.runtime.database, Article).put([Article(**fields)])


async def test_a_whole_queue_is_worked_through_by_keyboard(page, api):
    await add_article(api, id="returns", title="Returning a parcel", body="Print the label.")
    names = ("approve", "skip", "edit", "repick", "question", "close")
    tickets = {name: await queued(api, f"Ticket to {name}") for name in names}
    keys = page.keyboard
    await page.goto("/")
    await keys.type("jjk")
    await keys.press("Enter")
    await at(page, "approve")
    await keys.press("a")
    await at(page, "skip")
    await keys.press("s")
    await at(page, "edit")
    await keys.press("e")
    await keys.press("Control+a")
    await keys.type("a, x and s\n已处理")
    await keys.press("Control+Enter")
    await at(page, "repick")
    for key, typed, chosen in (("p", "retur", "returns"), ("i", "send_back", "None of the known")):
        await keys.press(key)
        await keys.type(typed)
        await keys.press("Enter")
        await expect(page.locator("#decision .badge", has_text=chosen)).to_be_visible()
        await expect(page.get_by_role("dialog")).to_have_count(0)
    await keys.press("a")
    await at(page, "question")
    await keys.type("qWhich parcel?")
    await keys.press("Control+Enter")
    await at(page, "close")
    await keys.press("x")
    await at(page, "Queue")
    await expect(page.get_by_role("listitem")).to_contain_text(["Ticket to skip"])

    now = {name: await api.ticket(ticket) for name, ticket in tickets.items()}
    assert now["approve"]["reply"]["text"] == tickets["approve"]["draft"]["text"]
    assert now["approve"]["messages"][-1]["by"] == "ada"
    assert now["edit"]["reply"]["text"] == "a, x and s\n已处理"
    assert "Print the label." in now["repick"]["reply"]["text"]
    assert now["repick"]["intent"] == {"label": None, "confidence": 1}
    assert now["question"]["stage"] == "waiting_customer"
    assert now["question"]["reply"]["text"] == "Which parcel?"
    assert (now["close"]["status"], now["close"]["reply"]) == ("closed", None)


async def test_of_two_reviewers_one_answers_and_the_other_keeps_their_text(visitors, embedded):
    first, second = [await queued(embedded, f"Rivals {name}") for name in ("first", "second")]
    ada, bob = await visitors.open(embedded), await visitors.open(embedded, "bob", "reviewer")
    await ada.goto("/console/next?q=rivals")
    await ada.get_by_label("Draft reply").fill("From Ada")
    await bob.goto("/console/next?q=rivals")
    await at(bob, "Rivals second")

    await bob.goto(ada.url)
    await expect(bob.get_by_text("ada is working on this ticket.")).to_be_visible()
    await expect(bob.get_by_role("button", name="Approve and send")).to_be_disabled()
    await ada.route("**/*", lambda r: r.continue_() if r.request.method == "POST" else r.abort())
    await bob.get_by_role("button", name="Take it over").click()
    await expect(bob.get_by_role("button", name="Approve and send")).to_be_enabled()

    # Ada's page gets no updates, so only the server can stop her.
    await ada.get_by_role("button", name="Approve and send").click()
    await expect(ada.get_by_role("alert").first).to_contain_text("because bob has this ticket")
    await expect(ada.get_by_label("Draft reply")).to_have_value("From Ada")
    await bob.get_by_role("button", name="Approve and send").click()
    await at(bob, "Rivals second")
    await ada.unroute("**/*")
    await ada.goto(ada.url)
    await expect(ada.get_by_role("link", name="Turn into an article")).to_be_visible()
    assert [m["by"] for m in (await embedded.ticket(first))["messages"]] == [None, "bob"]

    await bob.get_by_label("Draft reply").fill("From Bob")
    await embedded.review(second, "close")
    await updated_until(bob, bob.get_by_text("This ticket no longer waits for review."))
    await bob.locator("#verdicts").evaluate("buttons => buttons.form.submit()")
    await expect(bob.get_by_label("What you had written")).to_have_value("From Bob")
    assert (await embedded.ticket(second))["reply"] is None


async def test_the_ticket_page_sends_one_form_until_its_answer_arrives(visitors, embedded):
    ticket, page = await queued(embedded, "Sent once"), await visitors.open(embedded)
    await page.goto(f"/console/tickets/{ticket['id']}")
    await at(page, "Sent once")
    blocked = await page.evaluate(
        """ids => ids.map((id) => !document.getElementById(id).dispatchEvent(
            new SubmitEvent("submit", {bubbles: true, cancelable: true})))""",
        ["skip", "skip", "decision"],
    )
    assert blocked == [False, True, True]


async def test_an_edit_survives_a_new_message_a_refusal_and_a_new_sign_in(visitors, embedded):
    ticket, page = await queued(embedded, "Where is my kettle?"), await visitors.open(embedded)
    box, send = page.get_by_label("Draft reply"), page.get_by_role("button", name="Approve and")
    await page.goto(f"/console/tickets/{ticket['id']}")
    await box.fill("Half a")
    await embedded.write(ticket, "It is the blue one.")
    await updated_until(page, page.get_by_text("This ticket has changed."))
    await expect(page.get_by_text("It is the blue one.")).to_be_visible()
    await expect(send).to_be_disabled()
    await page.keyboard.type(" thought")
    await page.get_by_role("link", name="Continue").click()
    await expect(send).to_be_enabled()
    await expect(box).to_have_value("Half a thought")

    await page.route(
        "**/*", lambda r: r.abort() if r.request.resource_type == "fetch" else r.continue_()
    )
    await embedded.write(ticket, "With the whistle.")
    await send.click()
    await expect(page.get_by_role("alert")).to_contain_text("The customer has written again")
    await expect(box).to_have_value("Half a thought")
    await page.wait_for_load_state()

    await page.context.clear_cookies()
    await send.click()
    await sign_in(page, "ada")
    await expect(box).to_have_value("Half a thought")
    await send.click()
    await expect(page.get_by_text("Your reply was sent.")).to_be_visible()
    assert (await embedded.ticket(ticket))["reply"]["text"] == "Half a thought"


async def test_a_refund_is_made_by_its_own_key_and_never_just_announced(visitors, embedded):
    shop, page = embedded.shop, await visitors.open(embedded)
    shop.orders = [order(item=f"Earbuds {MARKUP}", today=datetime.now(UTC))]
    shop.faults.append("refuse")
    ticket = await embedded.ask("Please refund my earbuds", customer_id="ann")
    await page.goto(f"/console/tickets/{ticket['id']}")
    await assert_inert(page)
    await page.keyboard.type("ae")
    await page.keyboard.press("Control+Enter")
    await expect(page.get_by_role("button", name="Refund 79.00 USD and send")).to_be_focused()
    await page.get_by_label("Draft reply").fill("We have refunded it.")
    await page.get_by_role("button", name="Send without it").click()
    await expect(page.get_by_role("alert")).to_contain_text("would not be made")
    await page.get_by_role("button", name="Undo my changes").click()
    await page.keyboard.press("m")
    await expect(page.get_by_text("Action refused")).to_be_visible()
    await page.wait_for_load_state()
    async with page.expect_navigation():
        await page.keyboard.press("m")
    ticket = await embedded.ticket(ticket, wait=30)
    assert (len(shop.booked), ticket["status"]) == (1, "resolved")
    assert ticket["cost"]["person_seconds"] > 0


async def test_a_refund_that_was_made_by_hand_is_not_paid_again(visitors, embedded):
    shop, page = embedded.shop, await visitors.open(embedded)
    shop.orders, booked = [order("H-1", customer_id="hal", today=datetime.now(UTC))], [*shop.booked]
    ticket = await embedded.ask("Please refund my earbuds", customer_id="hal")
    await page.goto(f"/console/tickets/{ticket['id']}")
    await expect(page.get_by_text("We have refunded 79.00 USD (order H-1).")).to_be_visible()
    await page.get_by_label("I have made it myself").check()
    await expect(page.get_by_role("button", name="Record it and send")).to_be_visible()
    async with page.expect_navigation():
        await page.keyboard.press("m")
    ticket = await embedded.ticket(ticket, wait=30)
    assert "We have refunded you (order H-1)." in ticket["reply"]["text"]
    assert shop.booked == booked


async def test_text_for_a_refund_is_set_aside_and_the_refund_stays_possible(visitors, embedded):
    shop, page = embedded.shop, await visitors.open(embedded)
    shop.orders = [order("W-1", customer_id="wes", today=datetime.now(UTC))]
    ticket = await embedded.ask("Please refund my earbuds", customer_id="wes")
    await page.goto(f"/console/tickets/{ticket['id']}")
    await page.get_by_label("Draft reply").fill("Expect it in five days.")
    ticket = await embedded.write(ticket, "Never mind, they work now")
    await updated_until(page, page.get_by_text("This ticket has changed."))
    await page.get_by_role("link", name="Continue").click()
    await expect(page.get_by_label("What you had written")).to_have_value("Expect it in five days.")
    await expect(page.get_by_label("Draft reply")).to_have_value(ticket["draft"]["text"])

    await page.get_by_label("Draft reply").fill("Return shipping normally costs $5.99.")
    await page.get_by_role("button", name="Refund 79.00 USD after all").click()
    await expect(page.get_by_role("alert").first).to_contain_text("another sum")
    await page.get_by_label("I have checked").check()
    async with page.expect_navigation():
        await page.get_by_role("button", name="Refund 79.00 USD after all").click()
    ticket = await embedded.ticket(ticket, wait=30)
    assert ticket["reply"]["text"].endswith("$5.99.\n\nWe have refunded 79.00 USD (order W-1).")


async def test_a_second_press_does_not_decide_the_next_ticket(visitors, embedded):
    first, second = [await queued(embedded, f"Twice {name}") for name in ("first", "second")]
    page = await visitors.open(embedded)
    await page.clock.install(time=NOON)
    await page.clock.pause_at(NOON + timedelta(minutes=1))
    await page.goto("/console/next?q=twice")
    await page.keyboard.press("x")
    await expect(page.get_by_role("heading", level=1)).to_contain_text("Twice second")
    await page.wait_for_load_state()
    await page.keyboard.type("xx")
    await page.clock.run_for(1_500)
    async with page.expect_navigation():
        await page.keyboard.press("a")
    statuses = [(await embedded.ticket(ticket))["status"] for ticket in (first, second)]
    assert statuses == ["closed", "resolved"]


async def test_markup_stays_text_on_every_page_and_every_page_is_accessible(visitors, embedded):
    page, database = await visitors.open(embedded), embedded.host.runtime.database
    await page.goto("/console/queue")
    ticket = await queued(embedded, MARKUP, subject=MARKUP, customer_id=MARKUP)
    finding = Finding(
        id="1", ticket_id=ticket["id"], summary=MARKUP, reasons=(MARKUP,), found_at=NOON
    )
    await Findings(database).add([finding])
    await add_article(embedded, id=MARKUP, title=MARKUP, body=MARKUP, url=MARKUP, intents=[MARKUP])
    await updated_until(page, page.get_by_role("button", name="Dismiss"))
    await assert_inert(page)
    await assert_accessible(page)
    await page.get_by_role("button", name="Dismiss").click()
    await expect(page.get_by_role("button", name="Dismiss")).to_have_count(0)
    await page.get_by_role("searchbox").fill(MARKUP)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("listitem")).to_have_count(1)
    await page.get_by_role("listitem").click()
    await at(page, "bold")
    for key in "ip":
        await page.keyboard.type(f"{key}<b>bold")
        await page.get_by_role("dialog").get_by_role("button", name=MARKUP).click()
        await expect(page.get_by_role("dialog")).to_have_count(0)
    await assert_inert(page)
    await assert_accessible(page)
    async with page.expect_navigation():
        await page.keyboard.press("a")

    path = f"/console/tickets/{ticket['id']}"
    await page.set_viewport_size({"width": 360, "height": 700})
    for address in ("/console/tickets", path, f"{path}/trail"):
        await page.goto(address)
        await assert_inert(page)
        await assert_accessible(page)
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360
    await expect(page.get_by_text("ada sent an edited reply.")).to_be_visible()
    jaeger = f"http://jaeger.example/trace/{ticket['trace_id']}"
    await expect(page.get_by_role("link", name="Jaeger")).to_have_attribute("href", jaeger)
    await page.get_by_role("button", name="中文").click()
    await expect(page.get_by_text("转人工的原因：自动回复已关闭。")).to_be_visible()


async def test_a_claim_is_renewed_while_the_page_is_open(visitors, embedded):
    ticket, page = await queued(embedded, "Hold on to me"), await visitors.open(embedded)
    claims = ReviewClaims(embedded.host.runtime.database, seconds=0)
    await page.clock.install()
    await page.goto(f"/console/tickets/{ticket['id']}")
    await claims.take(ticket["id"], "ada")
    assert ticket["id"] not in await claims.current()
    async with page.expect_response("**/claim"):
        await page.clock.fast_forward("01:01")
    assert (await claims.current())[ticket["id"]] == "ada"
