import asyncio
import uuid

import pytest

from tests.harness import kinds


def with_key(api, key, body="Hello", path="/v1/tickets"):
    return api.post(f"{path}?wait=30", json={"body": body}, headers={"Idempotency-Key": key})


async def test_a_ticket_is_accepted_at_once_and_can_be_waited_for(api):
    response = await api.post("/v1/tickets", json={"body": " Hi ", "subject": "", "customer_id": 7})
    ticket = response.json()
    assert (response.status_code, ticket["status"], ticket["stage"]) == (201, "open", "received")
    assert (ticket["body"], ticket["subject"], ticket["customer_id"]) == ("Hi", None, "7")
    assert (ticket["intent"]["label"], ticket["draft"], ticket["reply"]) == (None, None, None)
    rested = await api.json("GET", response.headers["Location"] + "?wait=30")
    assert (rested["status"], rested["trace_id"]) == ("resolved", ticket["trace_id"])
    assert rested["reply"] == {
        "text": rested["draft"]["text"],
        "citations": ["tracking"],
        "automatic": True,
    }


async def test_the_trail_has_every_message_with_causes_first(api):
    trail = await api.trail(await api.ask("Hello"))
    assert kinds(trail)[:5] == [
        "customer_wrote",
        "classify_intent",
        "intent_classified",
        "search_articles",
        "find_similar",
    ]
    assert set(kinds(trail)[5:7]) == {"articles_found", "similar_found"}
    assert kinds(trail)[7:] == [
        "arbitrated",
        "draft_reply",
        "reply_drafted",
        "check_draft",
        "draft_accepted",
        "ticket_rested",
    ]


async def test_the_same_request_many_times_at_once_makes_one_ticket_and_one_reply(api):
    key = uuid.uuid4().hex
    tickets = [r.json() for r in await asyncio.gather(*(with_key(api, key) for _ in range(20)))]
    assert len({ticket["id"] for ticket in tickets}) == 1
    assert [message["author"] for message in tickets[0]["messages"]] == ["customer", "deskhand"]


async def test_a_key_reused_for_another_request_is_refused_and_the_first_ticket_stands(api):
    key = uuid.uuid4().hex
    first = (await with_key(api, key)).json()
    for other in ({"body": "Other"}, {"path": f"/v1/tickets/{first['id']}/messages"}):
        refused = await with_key(api, key, **other)
        assert refused.status_code == 422
        assert "Idempotency-Key" in refused.json()["detail"]
    assert (await with_key(api, key)).json() == first


async def test_writing_again_reopens_the_ticket_once_in_the_same_trace(api):
    ticket, key = await api.ask("Hello"), uuid.uuid4().hex
    for _ in range(2):
        again = (
            await with_key(api, key, "Still no", f"/v1/tickets/{ticket['id']}/messages")
        ).json()
    assert (again["turn"], again["trace_id"]) == (2, ticket["trace_id"])
    assert (again["handoff_reason"], again["reply"]) == ("already_answered", None)


@pytest.mark.slow
async def test_many_tickets_at_once_each_get_their_own_answer(api):
    tickets = await asyncio.gather(*(api.ask(f"Ticket {n}") for n in range(100)))
    assert [(t["body"], t["status"]) for t in tickets] == [
        (f"Ticket {n}", "resolved") for n in range(100)
    ]


async def test_the_list_is_paged_newest_first_and_filtered(api):
    customer = uuid.uuid4().hex
    bodies = ["one", "unsure two", "three", "unsure four", "five"]
    for body in bodies:
        await api.ask(body, customer_id=customer)

    async def listed(**filters):
        seen, query = [], {"customer_id": customer, "limit": 2, **filters}
        while True:
            page = await api.json("GET", "/v1/tickets", params=query)
            seen += [ticket["body"] for ticket in page["items"]]
            if not page["next_cursor"]:
                return seen
            query["cursor"] = page["next_cursor"]

    assert await listed() == await listed(intent="delivery") == bodies[::-1]
    assert await listed(status="resolved") == ["five", "three", "one"]
    waiting = ["unsure four", "unsure two"]
    assert (
        await listed(stage="needs_human")
        == await listed(handoff_reason="low_confidence")
        == waiting
    )
    assert await listed(intent="other") == []


async def test_health_metrics_and_docs_need_no_key(api):
    await api.ask("Hello")
    texts = {}
    for path in ("/healthz", "/readyz", "/metrics", "/docs", "/openapi.json"):
        response = await api.get(path, headers={"Authorization": ""})
        assert response.status_code == 200
        texts[path] = response.text
    assert 'kind="draft_reply",service="reply"}' in texts["/metrics"]
    assert "https://" not in texts["/docs"], "the docs must work without a CDN"
