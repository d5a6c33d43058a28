"""Writing and uploading articles, in Chromium."""

import pytest
from playwright.async_api import expect

from deskhand.features.accounts import AuditLog
from tests.review.browsing import MARKUP, assert_accessible, assert_inert


@pytest.fixture
async def page(visitors, api):
    return await visitors.open(api, "bo", "reviewer")


async def upload(page, files):
    payloads = [{"name": n, "mimeType": "text/plain", "buffer": data} for n, data in files.items()]
    await page.locator("[name=files]").set_input_files(payloads)
    await page.get_by_role("button", name="Upload", exact=True).click()


async def test_an_article_of_markup_is_written_found_and_deleted_as_text(page, api):
    await page.goto("/console/articles/new")
    for name in ("id", "title", "body", "url", "intents"):
        await page.locator(f"[name={name}]").fill(MARKUP)
    await page.keyboard.press("Control+Enter")
    await page.get_by_role("searchbox").fill(MARKUP)
    await page.keyboard.press("Enter")
    await page.wait_for_url("**/articles?q=*")
    await assert_inert(page)
    await assert_accessible(page)

    await page.locator(".entries a").click()
    for name in ("id", "title", "body", "url", "intents"):
        await expect(page.locator(f"[name={name}]").last).to_have_value(MARKUP)
    await assert_inert(page)
    await assert_accessible(page)
    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("No articles yet")).to_be_visible()
    entries = await AuditLog(api.host.runtime.database).page(by="bo", limit=9)
    assert [entry.action for entry in entries] == ["articles.delete", "articles.add"]


async def test_a_reviewed_reply_becomes_an_article_without_its_personal_details(page, api):
    ticket = await api.ask("I am unsure. Mail ann@example.com", subject="Opening hours?")
    await api.review(ticket, "edit", reply="From 9 to 5.\nWe mailed ann@example.com.")
    await page.goto(f"/console/articles/new?ticket={ticket['id']}")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("The article is saved.")).to_be_visible()
    article = await api.json("GET", "/v1/articles/opening-hours")
    assert article["body"] == "From 9 to 5.\nWe mailed [EMAIL]."


async def test_an_edit_never_silently_replaces_another(page, api):
    await api.json("PUT", "/v1/articles/a/b", json={"title": "Returns", "body": "First"})
    await page.goto("/console/articles/edit?id=a/b")
    await api.json("PUT", "/v1/articles/a/b", json={"title": "Returns", "body": "Theirs"})
    await page.locator("[name=body]").fill("Mine")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("Someone has changed this article")
    await expect(page.get_by_text("Theirs", exact=True)).to_be_visible()
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("The article is saved.")).to_be_visible()
    assert (await api.json("GET", "/v1/articles/a/b"))["body"] == "Mine"


async def test_an_upload_stores_all_or_says_what_is_wrong_and_stores_nothing(page, api):
    files = {
        "warranty.md": b"# Warranty\n\nTwo years.",
        "<b>faq.csv": "id,甲,乙\nreturns,退货,七天内可退。".encode("gb18030"),
    }
    await page.goto("/console/articles/upload")
    await upload(page, files)
    await expect(page.get_by_role("alert").locator("li")).to_contain_text(
        ["<b>faq.csv is not UTF-8 text"]
    )
    assert "/" not in await page.get_by_role("alert").inner_text()
    assert (await api.get("/v1/articles/warranty")).status_code == 404
    await assert_accessible(page)

    await page.get_by_label("Encoding").select_option("gb18030")
    await page.get_by_label("Column of titles").fill("甲")
    await page.get_by_label("Column of texts").fill("乙")
    await upload(page, files)
    await expect(page.get_by_text("2 added, 0 changed")).to_be_visible()
    assert (await api.json("GET", "/v1/articles/returns"))["body"] == "七天内可退。"


async def test_an_upload_past_the_limit_is_refused_by_the_page_and_by_the_server(page):
    large = {"name": "large.txt", "mimeType": "text/plain", "buffer": b"a" * 4_200_000}
    await page.goto("/console/articles/upload")
    await page.locator("[name=files]").set_input_files(large)
    assert "4 MB" in await page.locator("[name=files]").evaluate("e => e.validationMessage")
    response = await page.request.post("/console/articles/upload", multipart={"files": large})
    assert (response.status, "bytes at most" in await response.text()) == (413, True)


async def test_an_upload_is_a_new_version_of_the_article_in_a_folder(page, api):
    old = {"id": "team/vouchers", "title": "Vouchers", "body": "Old", "audience": "internal"}
    await api.json("POST", "/v1/articles", json=old)
    await page.goto("/console/articles/upload")
    await upload(page, {"vouchers.md": b"# Voucher codes\n\nNew"})
    await expect(page.get_by_role("alert")).to_contain_text("new version of team/vouchers")
    await upload(page, {"vouchers.md": b"# Vouchers\n\nNew"})
    await expect(page.get_by_text("0 added, 1 changed")).to_be_visible()
    assert (await api.get("/v1/articles/vouchers")).status_code == 404
