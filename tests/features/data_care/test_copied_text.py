"""An erased customer's resolution, as reviewers have passed it on. The texts are model-written."""

import pytest

from deskhand.contracts.documents import Article, PastTicket
from deskhand.features.data_care.copied_text import ErasedText
from deskhand.infra.store.documents import Collection
from tests.features.data_care.searching import tables_with
from tests.features.data_care.test_erasure import SERVICES, erased
from tests.harness import eventually

STORY = "Since your ferret Zorblat chewed the cord, the kettle needs a new base."
ARTICLE = "Descale the kettle with vinegar every fortnight."
OWN = "Your teapot comes with the spare gasket."


@pytest.mark.parametrize(
    ("resolution", "copy"),
    [
        (STORY, "As your ferret has chewed the cord, the kettle needs another base!"),
        ("The gift code is GIFT-7Q2M.", "Feel free to pay with gift-7q2m next time."),
        ("Mrs Quokka signed for it.", "Ask Quokka."),
        ("您母亲住院期间的订单我们会暂缓扣款。", "母亲住院期间，订单会先暂缓扣款哦。"),
    ],
)
def test_an_edited_sentence_is_struck_and_its_neighbours_stay(resolution, copy):
    text = ErasedText([f"{resolution}\nRestart the router and wait."], set())
    reply = f"Hello,\n\n{OWN} {copy}\nRestart the router and wait."
    assert text.redact(reply) == reply.replace(copy, "[erased]")


async def test_erasure_follows_an_edited_copy_from_ticket_to_ticket(deployment, embedder):
    async with deployment.running(*SERVICES) as client:
        database = client.host.runtime.database
        history = next(s for s in client.host.services if s.name == "history")
        await Collection(database, Article).put([Article(id="a", title="Care", body=ARTICLE)])
        hers = {"body": "My kettle stays cold", "resolution": f"{STORY} {ARTICLE}"}
        await Collection(database, PastTicket).put([PastTicket(id="1", customer_id="ann", **hers)])
        other = PastTicket(id="2", body="Where is my invoice?")
        await Collection(database, PastTicket).put([other])
        tickets = []
        for customer, question in (
            ("bo", f"{hers['body']} and dark"),
            ("cy", "It stays cold and dark"),
        ):
            await history.catch_up()
            ticket = await client.ask(question, customer_id=customer)
            assert "ferret" in ticket["draft"]["text"]
            reply = f"Since a ferret chewed the cord, this kettle needs a base. {ARTICLE} {OWN}"
            tickets.append((await client.review(ticket, "edit", reply=reply)).json())

        await erased(client, customer_id="ann")

        assert await tables_with(database, "ferret") == set()
        first = await client.ticket(tickets[0])
        assert first["reply"]["text"] == f"[erased] {ARTICLE} {OWN}"
        assert first["messages"][0] == tickets[0]["messages"][0]


@pytest.mark.parametrize("source", ["imported", "reviewed"])
async def test_erasure_finds_details_that_were_typed_over_a_placeholder(
    deployment, embedder, source
):
    advice, question = "Take the battery out and put it back.", "My gate keypad freezes"
    visit = "Our fitter calls on Ines Quokka at 9 Larkspur Road. Your gate code is 771204."
    async with deployment.running(*SERVICES) as client:
        database = client.host.runtime.database
        past = [PastTicket(id="2", body="Where is my invoice?")]
        if source == "imported":
            hers = {"body": question, "resolution": f"{advice} {visit}"}
            past.append(PastTicket(id="1", customer_id="ines", **hers))
            request = {"customer_id": "ines"}
        else:
            first = await client.ask(question, customer_id="ines")
            await client.review(first, "edit", reply=f"{advice} {visit}")
            request = {"ticket_id": first["id"]}
        await Collection(database, PastTicket).put(past)
        await next(s for s in client.host.services if s.name == "history").catch_up()
        ticket = await client.ask(f"{question} at night", customer_id="bo")
        assert f"{advice} [[fill in" in ticket["draft"]["text"]
        reply = f"{advice} {visit.replace('calls on', 'will see')} {OWN}"
        await client.review(ticket, "edit", reply=reply)

        async def intake_is_swept():
            return "intake" not in await tables_with(database, "771204")

        await eventually(intake_is_swept)
        await erased(client, **request)

        for detail in ("Quokka", "Larkspur", "771204"):
            assert await tables_with(database, detail) == set()
        assert (await client.ticket(ticket))["reply"]["text"] == f"{advice} [erased] [erased] {OWN}"
