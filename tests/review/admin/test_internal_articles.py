"""Internal articles in the API and the console."""

import pytest
from playwright.async_api import expect

from tests.review.admin.test_articles import upload
from tests.review.browsing import assert_accessible, queued

TEXT = {"title": "Staff discount", "body": "The code is STAFF50."}


@pytest.fixture
async def page(visitors, api):
    return await visitors.open(api, "bo", "reviewer")


async def test_a_put_replaces_all_but_an_audience_that_it_leaves_out(api):
    first = TEXT | {"audience": "internal", "url": "https://a.example"}
    await api.json("PUT", "/v1/articles/put", json=first)
    second = await api.json("PUT", "/v1/articles/put", json=TEXT)
    assert (second["audience"], second["url"]) == ("internal", None)
    refused = await api.put("/v1/articles/put", json=TEXT | {"audience": "partners"})
    assert (refused.status_code, "audience" in refused.text) == (422, True)
    third = await api.json("POST", "/v1/articles", json=TEXT | {"id": "put", "audience": "public"})
    assert third["audience"] == "public"


async def test_an_upload_keeps_what_was_set_in_the_editor(page, api):
    settings = {"url": "https://a.example", "intents": ["discount"]}
    await api.json("PUT", "/v1/articles/kept", json=TEXT | settings | {"title": "Kept"})
    await page.goto("/console/articles/edit?id=kept")
    await page.get_by_label("Audience").select_option("internal")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("listitem").filter(has_text="Kept")).to_contain_text("Internal")
    await page.goto("/console/articles/upload")
    await upload(page, {"kept.md": b"# Kept\n\nNew text."})
    await expect(page.get_by_role("status")).to_contain_text("Still internal")
    expected = {"id": "kept", "title": "Kept", "body": "New text.", "audience": "internal"}
    assert await api.json("GET", "/v1/articles/kept") == expected | settings


async def test_a_reviewer_can_read_an_internal_article_but_not_pick_it(page, api):
    article = {"title": "Voucher rules", "body": "Give VIP10.", "audience": "internal"}
    await api.json("PUT", "/v1/articles/voucher", json=article)
    ticket = await queued(api, "I am unsure about my voucher")
    await page.goto(f"/console/tickets/{ticket['id']}")
    await page.get_by_role("button", name="Pick another article").click()
    choices = page.locator("#articles .choices")
    await expect(choices.locator("p", has_text="Voucher rules")).to_contain_text("Internal")
    await expect(choices.get_by_role("button")).to_have_count(0)
    await assert_accessible(page)
    response = await page.request.get(f"/console/tickets/{ticket['id']}/reply?article=voucher")
    assert (response.status, "VIP10" in await response.text()) == (409, False)


async def test_a_waiting_draft_cannot_be_approved_once_its_article_is_internal(api):
    ticket = await queued(api, "I am unsure about this")
    (cited,) = ticket["draft"]["citations"]
    await api.json("PUT", f"/v1/articles/{cited}", json=TEXT | {"audience": "internal"})
    refused = await api.review(ticket, "approve")  # the draft may not be withdrawn yet
    assert (refused.status_code, (await api.ticket(ticket))["reply"]) == (409, None)
