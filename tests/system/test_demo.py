"""The real agents together, on the demo shop."""

import asyncio
import json
import uuid
from pathlib import Path

import pytest

from tests.harness import eventually, kinds

CASES = Path(__file__).parents[1] / "data/demo_cases.jsonl"


@pytest.mark.parametrize(
    ("body", "article", "greeting"),
    [
        ("My printer will not connect and shows 0x80004005", "printer-connection", "Hello"),
        ("打印机连不上，提示 0x80004005", "printer-connection-zh", "您好"),
        ("The earbuds I bought last week will not pair", "earbuds-pairing", "Hello"),
        ("上周买的耳机配对不上", "earbuds-pairing-zh", "您好"),
    ],
)
async def test_a_ticket_is_answered_in_its_language_with_a_citation(demo, body, article, greeting):
    ticket = await demo.ask(body)
    assert (ticket["reply"]["citations"], ticket["reply"]["automatic"]) == ([article], True)
    assert ticket["reply"]["text"].startswith(greeting)
    assert len(ticket["articles"]) == len(ticket["similar"]) == 5


async def test_an_article_and_a_past_ticket_are_weighed_before_drafting(demo):
    ticket = await demo.ask("我买的蓝牙耳机连不上手机")
    assert [score["agent"] for score in ticket["arbitration"]["scores"]] == ["knowledge", "history"]
    assert "agrees" in ticket["arbitration"]["reason"]


async def test_a_question_with_no_answer_has_no_draft_to_approve(demo):
    ticket = await demo.ask("What is the best recipe for lasagne?")
    assert ticket["intent"]["label"] is None or ticket["intent"]["confidence"] < 0.2
    assert ticket["handoff_reason"] == "no_evidence"
    refused = await demo.review(ticket, "approve")
    assert (refused.status_code, "no draft" in refused.text) == (409, True)


async def test_a_ticket_in_a_third_language_goes_to_a_person(demo):
    ticket = await demo.ask(
        "A minha impressora não liga e mostra o erro 0x80004005, printer offline"
    )
    assert (ticket["language"], ticket["stage"]) == ("pt", "needs_human")


@pytest.mark.parametrize("earlier", ["imported", "live"])
async def test_knowledge_asks_history_about_a_thin_message(demo, earlier):
    customer = "customer-1" if earlier == "imported" else uuid.uuid4().hex
    if earlier == "live":
        await demo.ask("The printer is offline and will not print", customer_id=customer)
    ticket = await demo.ask("Same as before", customer_id=customer)
    assert (ticket["draft"]["citations"], ticket["reply"]) == (["printer-connection"], None)

    async def exchange():
        trail = [m for m in await demo.trail(ticket) if "orchestrator" not in m["receivers"]]
        direct = [m for m in trail if m["sender"] != "orchestrator"]
        return len(direct) == 2 and direct

    question, answer = direct = await eventually(exchange)
    assert kinds(direct) == ["recall_customer", "customer_recalled"]
    assert (question["sender"], question["receivers"]) == ("knowledge", ["history"])
    assert answer["in_reply_to"] == question["msg_id"]


async def test_most_new_questions_find_their_article_and_few_replies_are_wrong(demo):
    cases = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]
    tickets = await asyncio.gather(*(demo.ask(case["body"]) for case in cases))
    pairs = [(t, case["expect"]["articles"]) for t, case in zip(tickets, cases, strict=True)]
    found = [ticket["articles"][0]["id"] in right for ticket, right in pairs if right]
    sent = [ticket["reply"]["citations"] == right for ticket, right in pairs if ticket["reply"]]
    assert sum(found) >= 0.8 * len(found)
    assert sum(sent) >= max(0.9 * len(sent), len(found) / 2)


async def test_changes_reach_every_replica_without_a_restart(deployment, embedder):
    article = {"title": "Garden gnomes", "body": "Repaint your garden gnome in spring."}
    past = {"body": "My gnome needs new paint", "intent": "gnomes"}
    async with (
        deployment.running() as client,
        deployment.running("knowledge", "history", "intent") as replica,
    ):

        async def all_see(articles, history, text=""):
            knowledge, history_agent, intent = replica.host.services
            ticket = await client.ask("When should I paint my gnome?")
            return (
                [hit["id"] for hit in ticket["articles"]] == articles
                and [hit["id"] for hit in ticket["similar"]] == history
                and ticket["intent"]["label"] == ("gnomes" if history else None)
                and text in str(ticket["draft"])
                and len(knowledge.articles.view)
                == len(history_agent.past_tickets.view.index.documents)
                == len(intent.learnt.view.examples)
                == len(history)
            )

        await client.json("PUT", "/v1/articles/a", json=article)
        await client.json("PUT", "/v1/history/h", json=past)
        assert await eventually(lambda: all_see(["a"], ["h"], "in spring"))
        await client.json(
            "PUT", "/v1/articles/a", json=article | {"body": "Paint gnomes in autumn."}
        )
        assert await eventually(lambda: all_see(["a"], ["h"], "in autumn"))
        await client.delete("/v1/articles/a")
        await client.delete("/v1/history/h")
        assert await eventually(lambda: all_see([], []))
