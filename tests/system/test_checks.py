import pytest

from tests import scripted
from tests.harness import eventually

pytestmark = pytest.mark.slow


async def test_a_finding_on_a_sent_reply_reaches_review(deployment):
    async with deployment.running(*scripted.EVERYONE, inspection_share=1) as client:
        ticket = await client.ask("Hello")
        promise = f"{ticket['draft']['text']}\nWe will send you $50."
        await client.review(ticket, "edit", reply=promise, minor=True)

        async def findings():
            return (await client.json("GET", "/v1/findings"))["items"]

        [finding] = await eventually(findings)
    assert (finding["ticket_id"], "50" in " ".join(finding["reasons"])) == (ticket["id"], True)


async def test_a_required_phrase_is_added_and_passes_the_check(deployment):
    settings = {
        "autonomy": "threshold",
        "compliance": {"required_phrases": {"en": ["Terms apply."]}},
    }
    async with deployment.running(*scripted.EVERYONE, **settings) as client:
        assert (await client.ask("Hello"))["reply"]["text"].endswith("\n\nTerms apply.")
