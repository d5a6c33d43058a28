"""Tickets from end to end, with a provider that misbehaves."""

import asyncio

from deskhand.llm import breaker
from tests.harness import eventually
from tests.llm.provider import FATAL, HARMLESS, Provider, data_of
from tests.llm.shop import ARTICLES, PLAN, said_by, shop

QUOTED = "This is from our help article"


def question_in(request):
    return data_of(request).get("ticket") or data_of(request)["question"]


def faithful(request):
    """Copies the evidence as a writer, and finds no fault as a reviewer."""
    data = data_of(request)
    if "draft" in data:
        return {"faults": []}
    return {"evidence_answers_the_ticket": True, "body": data["evidence"][0]["text"]}


async def test_whatever_the_provider_does_each_ticket_is_answered_in_time(tmp_path, monkeypatch):
    monkeypatch.setattr(breaker, "FAILURES", 1_000)  # so that each ticket meets its own fault
    plan = [step.model_copy(update={"timeout": 4}) for step in PLAN]
    faults = (*HARMLESS, *FATAL)
    async with (
        Provider(faithful, fault=question_in) as provider,
        shop(tmp_path, provider.settings(), plan=plan, budget=20) as client,
    ):
        tickets = await asyncio.gather(*map(client.ask, faults))
        calls = [m["calls"] for t in tickets for m in await client.trail(t)]
    assert [ticket["handoff_reason"] for ticket in tickets] == [None] * len(faults)
    assert all(ARTICLES["parcel"] in ticket["reply"]["text"] for ticket in tickets)
    assert [t["body"] for t in tickets if QUOTED in t["reply"]["text"]] == list(FATAL)
    assert sum(map(len, calls)) == len(provider.requests)


async def test_a_call_that_hangs_holds_up_no_other_ticket(tmp_path):
    released = asyncio.Event()

    async def answer(request):
        if question_in(request) == "slow":
            await released.wait()
        return faithful(request)

    async with (
        Provider(answer) as provider,
        shop(tmp_path, provider.settings(timeout=100)) as client,
    ):
        slow = await client.ask("slow", wait=0)
        await eventually(lambda: provider.requests)
        others = await asyncio.gather(*(client.ask(f"quick {n}") for n in range(10)))
        assert all(ticket["reply"] for ticket in others)
        assert (await client.ticket(slow))["draft"] is None
        released.set()
        assert QUOTED not in (await client.ticket(slow, wait=30))["reply"]["text"]


async def test_no_personal_detail_reaches_the_provider(tmp_path):
    details = ("ann@example.com", "１３８００１３８０００", "4111 1111 1111 1111", "078-05-1120")
    async with Provider(faithful) as provider, shop(tmp_path, provider.settings()) as client:
        ticket = await client.ask("My parcel A1001 is late.\n" + "\n".join(details))
        metrics = (await client.get("/metrics")).text
    sent = [request["messages"][1]["content"] for request in provider.requests]
    assert ["A1001" in text for text in sent] == [True, True]
    assert not any(detail in str(sent) for detail in (*details, "555-0199"))
    assert ("1-800-555-0199" in ticket["reply"]["text"], QUOTED in str(ticket)) == (True, False)
    assert 'deskhand_model_tokens_total{direction="input",model="fake"' in metrics


async def test_evidence_that_the_model_finds_beside_the_point_goes_to_a_person(tmp_path):
    async with (
        Provider({"evidence_answers_the_ticket": False, "body": ""}) as provider,
        shop(tmp_path, provider.settings(agents=["reply"])) as client,
    ):
        ticket = await client.ask("Do you sell hats?")
        [answer] = await said_by("reply", client, ticket)
    assert (ticket["stage"], ticket["reply"]) == ("needs_human", None)
    assert (answer["payload"]["code"], len(answer["calls"])) == ("declined", 1)
