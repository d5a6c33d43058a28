"""A draft is not sent once the text that it quotes is gone."""

import asyncio

import pytest

from deskhand.contracts import payloads
from deskhand.contracts.documents import Article
from deskhand.contracts.ids import new_id
from deskhand.features.search.gaps import unanswered
from deskhand.infra.store.documents import Collection
from deskhand.language.articles.quotation import PlainArticle
from deskhand.shell import Agent
from tests import builders, scripted
from tests.harness import eventually

pytestmark = pytest.mark.slow

BODY = "Parcels can be tracked with the link in your confirmation mail."
OTHER_SECTIONS = {
    "Lockers": "Bring the code.",
    "Weekends": "Nothing moves. " * 445,
    "Abroad": "Customs wait.",
}
LONG = f"# Tracking\n\n{BODY}" + "".join(f"\n\n# {h}\n\n{t}" for h, t in OTHER_SECTIONS.items())


class Knowledge(Agent):
    """Quotes the first section of the article that the ticket names, as it was when first read."""

    name, tasks = "knowledge", (payloads.SearchArticles,)
    has_versions = True

    def __init__(self, runtime):
        super().__init__(runtime)
        self._read = {}

    async def execute(self, jobs):
        return [await self._find(job.task.inquiry.text.split()[-1]) for job in jobs]

    async def _find(self, key):
        if key not in self._read:
            self._read[key] = await Collection(self.runtime.database, Article).get(key)
        article = self._read[key]
        candidate = builders.candidate(
            key,
            title=article.title,
            **PlainArticle(article.body, None).excerpt_nearest(BODY)._asdict(),
            version=article.version if self.has_versions else None,
        )
        return builders.found(payloads.ArticlesFound, candidate)


class OldKnowledge(Knowledge):
    has_versions = False


def team(knowledge=Knowledge):
    return [knowledge if one is scripted.Knowledge else one for one in scripted.EVERYONE]


async def store(api, key, **fields):
    await api.json("PUT", f"/v1/articles/{key}", json={"title": "Tracking", "body": LONG} | fields)


async def drafted(api):
    """A ticket whose draft waits for review, and the id of the article that it quotes."""
    await store(api, key := new_id())
    ticket = await api.ask(f"Where is my parcel? {key}")
    assert BODY in ticket["draft"]["text"]
    return ticket, key


async def withdrawn(api, ticket):
    async def without_draft():
        now = await api.ticket(ticket)
        return now["draft"] is None and now

    return await eventually(without_draft)


@pytest.fixture(scope="module")
async def api(new_deployment):
    async with (await new_deployment()).running(*team()) as client:
        yield client


@pytest.mark.parametrize(
    "change",
    [None, {"audience": "internal"}, {"body": LONG.replace("can be", "can not be")}],
    ids=["deleted", "made internal", "rewritten"],
)
async def test_a_waiting_draft_is_withdrawn_and_a_person_can_still_answer(api, change):
    ticket, key = await drafted(api)
    await (store(api, key, **change) if change else api.delete(f"/v1/articles/{key}"))
    now = await withdrawn(api, ticket)
    assert (now["stage"], now["handoff_reason"]) == ("needs_human", "no_evidence")
    stale = await api.review(ticket, "edit", reply=BODY, round=ticket["round"])
    assert stale.status_code == 409
    answered = await api.review(ticket, "edit", reply="It is on its way.", round=now["round"])
    assert answered.json()["reply"]["text"] == "It is on its way."


async def test_an_edit_to_a_distant_section_leaves_the_draft(api):
    (kept, edited), (other, deleted) = await drafted(api), await drafted(api)
    await store(api, edited, body=LONG.replace("Customs", "Borders"))
    await api.delete(f"/v1/articles/{deleted}")
    await withdrawn(api, other)
    assert BODY in (await api.review(kept, "approve")).json()["reply"]["text"]


async def test_a_question_whose_article_is_deleted_is_a_gap(api):
    async def is_a_gap():
        _, questions = await unanswered(api.host.runtime.database, last=100)
        return ticket["id"] in {question.ticket_id for question in questions}

    ticket, key = await drafted(api)
    await api.review(ticket, "approve")
    assert not await is_a_gap()
    await api.delete(f"/v1/articles/{key}")
    assert await is_a_gap()


async def test_a_ticket_in_flight_does_not_send_a_deleted_article(deployment):
    async with deployment.running(*team(), autonomy="threshold") as api:
        await store(api, "tracking")
        assert (await api.ask("Where is my parcel? tracking"))["reply"]
        await api.delete("/v1/articles/tracking")

        async def goes_to_a_person():
            ticket = await api.ask("Where is my parcel? tracking")
            return ticket["reply"] is None and ticket

        ticket = await eventually(goes_to_a_person)
        assert (ticket["draft"], ticket["handoff_reason"]) == (None, "no_evidence")


@pytest.mark.parametrize("knowledge", [Knowledge, OldKnowledge])
async def test_a_draft_is_withdrawn_if_its_article_was_replaced_during_a_stop(
    deployment, database, knowledge
):
    async with deployment.running(*team(knowledge)) as api:
        (kept, _), (lost, key) = await asyncio.gather(drafted(api), drafted(api))
    await Collection(database, Article).put([Article(id=key, title="Tracking", body="Call us.")])
    async with deployment.running(*team()) as api:
        await withdrawn(api, lost)
        assert BODY in (await api.review(kept, "approve")).json()["reply"]["text"]


class OldHistory(Agent):
    """Offers a resolution as it was written, with no version, as Deskhand 0.1 did."""

    name, tasks = "history", (payloads.FindSimilar,)

    async def execute(self, jobs):
        past = builders.candidate("past", 1, source="history", text="It opens with bluehorse.")
        return [builders.found(payloads.SimilarFound, past) for _ in jobs]


async def test_a_draft_that_an_earlier_version_took_from_a_past_ticket_is_withdrawn(deployment):
    agents = [OldHistory if one is scripted.History else one for one in scripted.EVERYONE]
    async with deployment.running(*agents, arbitration={"article_priority": 0}) as api:
        await api.json("PUT", "/v1/history/past", json={"body": "Locked out", "resolution": "x"})
        ticket = await api.ask("I am locked out")
        assert "bluehorse" in ticket["draft"]["text"]
    async with deployment.running(*scripted.EVERYONE) as api:
        assert (await api.review(ticket, "approve")).status_code == 409
        assert (await withdrawn(api, ticket))["reply"] is None
