"""Autonomy is earned from labelled cases and from reviews, through the API."""

import asyncio

import pytest

from deskhand.cli.autonomy import headline
from deskhand.contracts import payloads
from deskhand.contracts.documents import Article, Case, PastTicket
from deskhand.features.autonomy.report import AutonomyReport
from deskhand.infra.store.documents import Collection
from tests import builders, scripted
from tests.features.autonomy.traffic import question
from tests.harness import eventually

pytestmark = pytest.mark.slow

TRACKING = Article(id="tracking", title="Tracking", body="Follow the link.")


class Knowledge(scripted.Knowledge):
    """Finds the stored article, whatever is asked."""

    async def execute(self, jobs):
        article = await Collection(self.runtime.database, Article).get("tracking")
        found = builders.candidate(text=article.body, version=article.version)
        return [builders.found(payloads.ArticlesFound, found)] * len(jobs)


class UpgradedKnowledge(Knowledge):
    version = "2"


def scripted_agents(knowledge=Knowledge):
    return [knowledge if agent is scripted.Knowledge else agent for agent in scripted.EVERYONE]


async def until_verified(client, count, *, proofs=1):
    async def latest():
        found = (await standing(client))["proofs"]
        return len(found) == proofs and found[0]["verified"] >= count and found[0]

    return await eventually(latest, within=120)  # cases run in waves, beside other tests


def cases(count, **fields):
    expect = {"articles": ["tracking"]}
    return [Case(id=n, body=question(n), expect=expect, **fields) for n in range(count)]


async def standing(client):
    return await client.json("GET", "/v1/autonomy")


async def test_cases_earn_autonomy_and_wrong_answers_in_audits_take_it_away(deployment, database):
    await Collection(database, Article).put([TRACKING])
    await Collection(database, Case).put(cases(180))
    await Collection(database, PastTicket).put([PastTicket(id="seen", body=f"{question(7)}!")])
    async with deployment.running(*scripted_agents(), autonomy="earned") as client:
        proof = await until_verified(client, 179)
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


async def test_old_cases_tried_anew_do_not_vouch_for_a_rewritten_article(deployment, database):
    articles = Collection(database, Article)
    await articles.put([TRACKING])
    await Collection(database, Case).put(cases(80))
    await articles.put([TRACKING.model_copy(update={"body": "TODO, being rewritten"})])
    again = [case.model_copy(update={"id": f"again-{case.id}"}) for case in cases(80)]
    await Collection(database, Case).put(again)
    async with deployment.running(*scripted_agents(), autonomy="earned") as client:
        assert (await until_verified(client, 80))["cut"]
        ticket = await client.ask("Hello")
        assert ticket["handoff_reason"] == "new_wording"
        await client.review(ticket, "approve")
        assert (await client.ask_past_audits("Hello"))["reply"]["automatic"]


async def test_complaints_stop_an_article_and_the_claim_until_people_have_looked(
    deployment, database
):
    await Collection(database, Article).put([TRACKING])
    await Collection(database, Case).put(cases(80))

    async def stops():
        return (await standing(client))["stops"]

    async with deployment.running(*scripted_agents(), autonomy="earned") as client:
        await until_verified(client, 80)
        answered = [await client.ask_past_audits(question(n)) for n in range(30)]
        for ticket in answered[:15]:
            path = f"/v1/tickets/{ticket['id']}/feedback"
            await client.json("POST", path, json={"helpful": False})
        [stop] = await eventually(stops)
        assert (stop["article"], stop["answers"], stop["reviews_needed"]) == ("tracking", 30, 3)
        now = AutonomyReport.model_validate(await standing(client))
        assert (now.proofs[0].error_bound, "no error bound" in headline(now)) == (1, True)

    async with deployment.running(*scripted_agents(UpgradedKnowledge), autonomy="earned") as client:
        await until_verified(client, 80, proofs=2)
        for number in range(3):
            ticket = await client.ask(question(number))
            assert ticket["handoff_reason"] == "complaints"
            await client.review(ticket, "approve")
        assert await stops() == []
        assert (await client.ask_past_audits("Hello"))["reply"]["automatic"]
