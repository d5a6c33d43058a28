"""A rollout in Chromium, while tickets come in."""

import asyncio

import pytest
from playwright.async_api import expect

from deskhand.contracts import payloads
from deskhand.features.accounts import AuditLog
from tests import scripted
from tests.builders import candidate, found
from tests.harness import eventually
from tests.review.browsing import assert_accessible


class Newer(scripted.Knowledge):
    candidate, version = "v2", "2"

    def answer(self, job):
        return found(payloads.ArticlesFound, candidate("new"))


@pytest.fixture(scope="module")
async def api(new_deployment):
    settings = {"autonomy": "threshold"}
    async with (await new_deployment()).running(*scripted.EVERYONE, Newer, **settings) as client:
        yield client


class Customers:
    """Three of them, who each ask again as soon as they have their answer."""

    def __init__(self, api):
        self._api, self._leaving, self.tickets = api, False, []

    async def __aenter__(self):
        self._asking = asyncio.gather(*(self._ask() for _ in range(3)))
        return self

    async def __aexit__(self, *_):
        self._leaving = True
        await self._asking

    async def _ask(self):
        while not self._leaving:
            self.tickets.append(await self._api.ask("Where is my parcel?"))

    def cited(self, since=0):
        return {ticket["reply"]["citations"][0] for ticket in self.tickets[since:]}


async def test_shadow_to_canary_to_rollback_under_load_loses_no_ticket(page, api):
    async def compared():
        [report] = (await api.json("GET", "/v1/rollouts"))["items"]
        return report["comparison"]["compared"] >= 5

    await page.goto("/console/rollouts")
    async with Customers(api) as customers:
        await page.get_by_role("button", name="Run in shadow").click()
        await eventually(compared)
        await page.reload()
        await expect(page.locator(".stat strong").first).to_have_text("0%")
        assert customers.cited() == {"tracking"}

        canary_from = len(customers.tickets)
        await page.get_by_label("Percent of conversations").fill("50")
        await page.keyboard.press("Enter")
        await expect(page.locator("[aria-current=step]")).to_contain_text("50%")
        await eventually(lambda: customers.cited(canary_from) == {"new", "tracking"})

        again = {"phase": "canary", "percent": 50}
        assert (await api.json("PUT", "/v1/rollouts/knowledge-v2", json=again))["by"] == "ada"

        await page.get_by_role("button", name="Roll back").click()
        await expect(page.get_by_text("It gets no work.")).to_be_visible()
        await eventually(lambda: customers.cited(-12) == {"tracking"})

    assert {ticket["stage"] for ticket in customers.tickets} == {"completed"}
    for ticket in customers.tickets[:canary_from][-5:]:
        assert "knowledge-v2" not in {message["sender"] for message in await api.trail(ticket)}
    moves = await AuditLog(api.host.runtime.database).page(by="ada", limit=9)
    assert [move.action for move in moves] == ["roll_back", "roll_out", "roll_out"]
    await assert_accessible(page)

    await page.goto("/console/dashboard")
    silent = page.locator(".tally li", has_text="Answered, then silence").locator("strong")
    await expect(silent).to_have_text(f"{len(customers.tickets):,}")
