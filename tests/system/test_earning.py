"""Autonomy is earned from labelled cases and from reviews, through the API."""

import asyncio

from deskhand.contracts.documents import Case, PastTicket
from deskhand.store.documents import Collection
from tests import scripted
from tests.harness import eventually


def cases(count, **fields):
    expect = {"articles": ["tracking"]}
    return [Case(id=n, body=f"Question {n}", expect=expect, **fields) for n in range(count)]


async def standing(client):
    return await client.json("GET", "/v1/autonomy")


async def test_cases_earn_autonomy_and_wrong_answers_in_audits_take_it_away(deployment, database):
    await Collection(database, Case).put(cases(180))
    await Collection(database, PastTicket).put([PastTicket(id="seen", body="question 7!")])
    async with deployment.running(*scripted.EVERYONE, autonomy="earned") as client:

        async def all_are_tried():
            proofs = (await standing(client))["proofs"]
            return proofs and proofs[0]["verified"] >= 179 and proofs[0]

        proof = await eventually(all_are_tried)
        assert (proof["verified"], proof["reviews_needed"]) == (179, 0)
        assert 0 < proof["error_bound"] < 0.05
        assert (await client.json("GET", "/v1/tickets"))["items"] == []
        assert (await client.ask_past_audits("Hello"))["reply"]["automatic"]

        while not (await standing(client))["reviews_needed"]:
            for ticket in await asyncio.gather(*(client.ask("Hello") for _ in range(20))):
                if ticket["handoff_reason"]:
                    await client.review(ticket, "edit", reply="No.", intent=None)
        assert (await client.ask("Hello"))["handoff_reason"] == "not_proved"
        history = (await client.json("GET", "/v1/history"))["items"]
        assert {t["resolution"] for t in history if t["out_of_scope"]} == {"No."}


async def test_old_cases_prove_nothing(deployment, database):
    await Collection(database, Case).put(cases(3, written_at="2020-01-01"))
    await Collection(database, Case).put([Case(id="new", body="Hi", expect={"articles": []})])
    async with deployment.running(*scripted.EVERYONE, autonomy="earned") as client:

        async def proofs():
            return (await standing(client))["proofs"]

        [proof] = await eventually(proofs)
    assert (proof["verified"], proof["wrong"], proof["cut"]) == (1, 1, None)
