"""Conversations through the API, on both buses."""

import asyncio
from contextlib import aclosing
from datetime import UTC, datetime

import pytest

from deskhand.contracts.documents import Order
from deskhand.contracts.refusal import Conflict
from deskhand.features.tickets import TicketService
from deskhand.features.tickets.requests import Feedback, NewTicket
from deskhand.infra.store.documents import Collection
from tests import scripted
from tests.builders import order
from tests.harness import PATIENCE, background, kinds

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
async def api(new_deployment):
    settings = {"autonomy": "threshold", "load": {"max_backlog": 100}}
    async with (await new_deployment()).running(*scripted.EVERYONE, **settings) as client:
        yield client


@pytest.fixture(scope="module")
async def ticket_service(api):
    ticket_service = TicketService(api.host.runtime, service="gateway")

    async def run():
        await asyncio.gather(*ticket_service.loops())

    async with background(run()):
        yield ticket_service


async def test_question_clarification_answer_complaint_and_a_person_get_one_reply_each(api):
    now = datetime.now(UTC)
    orders = [order(key, item, today=now) for key, item in [("A-1", "Lamp"), ("A-2", "Kettle")]]
    await Collection(api.host.runtime.database, Order).put(orders)

    ticket = await api.ask("Where is my order?", customer_id="ann")
    assert (ticket["stage"], ticket["messages"][-1]["asks"]) == ("waiting_customer", True)
    ticket = await api.write(ticket, "The kettle")
    assert (ticket["status"], ticket["claim"]["order"]["id"]) == ("resolved", "A-2")
    ticket = await api.write(ticket, "Still broken")
    assert (ticket["handoff_reason"], ticket["reply"]) == ("did_not_help", None)
    assert ticket["claim"]["order"]["id"] == "A-2"
    assert (await api.review(ticket, "edit", reply="A courier comes at noon.")).status_code == 200
    ticket = await api.write(ticket, "Thanks, that worked")

    authors = [message["author"] for message in ticket["messages"]]
    assert (authors[::2], authors[1::2]) == (["customer"] * 4, ["deskhand", "deskhand", "reviewer"])
    assert (ticket["status"], ticket["reply"]) == ("resolved", None)
    assert ticket["messages"][5]["by"]
    assert kinds(await api.trail(ticket)).count("review_ticket") == 1


async def test_a_complaint_marks_what_the_review_taught(api):
    ticket = await api.ask("I am unsure")
    await api.review(ticket, "edit", reply="Restart it.")
    await api.write(ticket, "That did not help")
    assert (await api.json("GET", f"/v1/history/reviewed:{ticket['id']}:1"))["held"] is False


async def test_a_pause_ends_by_itself(api):
    assert (await api.ask("Hello", settle=0.1))["reply"]["automatic"]


async def test_a_compacted_conversation_is_shown_whole(api):
    ticket, texts = await api.ask("Hello"), [f"{number} {'a' * 20_000}" for number in range(5)]
    for text in texts:
        ticket = await api.write(ticket, text)
    assert [message["text"] for message in ticket["messages"][2:]] == texts
    assert "conversation_compacted" in kinds(await api.trail(ticket))


async def test_a_ticket_that_is_taken_over_as_it_arrives_gets_no_reply(ticket_service):
    ticket = await ticket_service.open(NewTicket(body="Hello", settle=60), key=None, wait=0)
    ticket = await ticket_service.take_over(ticket.id, by="helpdesk", wait=PATIENCE)
    assert (ticket.status, ticket.context.handoff.reason, ticket.sent) == (
        "closed",
        "taken_over",
        0,
    )
    with pytest.raises(Conflict, match="no answer"):
        await ticket_service.rate(ticket.id, Feedback(helpful=True))


async def test_a_watcher_sees_the_answer_and_then_the_feedback(ticket_service):
    ticket = await ticket_service.open(NewTicket(body="Hello"), key=None, wait=0)
    async with (
        asyncio.timeout(PATIENCE),
        aclosing(ticket_service.lookup.watch(ticket.id)) as states,
    ):
        await anext(state async for state in states if state.sent)
        await ticket_service.rate(ticket.id, Feedback(helpful=False, comment="Too short"))
        ticket = await anext(states)
    assert (ticket.verdict_of_customer, ticket.feedback.comment) == (False, "Too short")
