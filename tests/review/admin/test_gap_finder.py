"""The dashboard's gaps quote customers, so they must go when a customer is erased."""

import httpx

from deskhand_review.admin import gap_finder
from deskhand_review.web.access import SESSION_COOKIE
from tests.harness import Deployment, eventually
from tests.review.browsing import session_of
from tests.scripted import EVERYONE


async def test_a_gap_quotes_no_customer_who_has_been_erased(tmp_path, embedder, monkeypatch):
    monkeypatch.setattr(gap_finder, "MIN_CACHE_SECONDS", 600)
    async with Deployment({"data_dir": tmp_path}).running(*EVERYONE) as api:
        monkeypatch.setattr(api.host.runtime, "_embedder", embedder)
        for name in ("ann", "bob", "zelda"):
            await api.ask(f"unsure about a kayak, says {name}", customer_id=name)
        cookies = {SESSION_COOKIE: await session_of(api, "ada", "reviewer")}
        async with httpx.AsyncClient(base_url=api.base_url, cookies=cookies) as console:

            async def shows(text):
                return text in (await console.get("/console/dashboard")).raise_for_status().text

            async def is_erased():
                return (await api.json("GET", f"/v1/erasures/{erasure['id']}"))["finished_at"]

            await eventually(lambda: shows("says zelda"))
            erasure = await api.json("POST", "/v1/erasures", json={"customer_id": "zelda"})
            await eventually(is_erased)
            assert not await shows("zelda")
            await eventually(lambda: shows("says bob"))
