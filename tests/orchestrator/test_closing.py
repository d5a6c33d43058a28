import pytest

from deskhand_orchestrator import service
from tests.builders import NOON
from tests.harness import eventually
from tests.orchestrator.life import Life
from tests.scripted import EVERYONE

DAY = 86_400


def test_a_resolved_ticket_is_closed_after_the_set_time_and_one_in_review_never():
    def status(life, days):
        life.wait(days * DAY - (life.now - NOON).total_seconds())
        return life.ticket.status

    resolved, waiting = Life().run(), Life(autonomy="off").run()
    assert [status(resolved, 6.9), status(resolved, 7.1)] == ["resolved", "closed"]
    assert status(waiting, 100) == "processing"


def test_an_unanswered_question_closes_the_ticket_and_a_late_answer_still_has_its_context():
    life = Life(autonomy="off").run()
    life.apply(life.decision("Which parcel?", decision="ask"))
    life.wait(6.9 * DAY)
    assert life.ticket.stage == "waiting_customer"
    life.wait(DAY)
    assert (life.ticket.status, life.reason) == ("closed", "no_response")
    life.write("The blue one")
    assert life.task("intent").payload.inquiry.text == "Where is my parcel?\nThe blue one"


@pytest.mark.slow
async def test_a_ticket_that_waits_for_its_customer_is_closed_by_itself(deployment, monkeypatch):
    monkeypatch.setattr(service, "CLOSE_SECONDS", 0.1)
    async with deployment.running(*EVERYONE, close_after_days=1e-6) as client:
        ticket = await client.ask("Hello")
        await client.review(ticket, "ask", reply="Which parcel?")

        async def closed():
            return (await client.ticket(ticket))["status"] == "closed"

        await eventually(closed)
        assert (await client.ticket(ticket))["handoff_reason"] == "no_response"


@pytest.mark.slow
async def test_it_happens_by_itself_and_the_reply_stays(deployment, monkeypatch):
    monkeypatch.setattr(service, "CLOSE_SECONDS", 0.1)
    async with deployment.running(*EVERYONE, autonomy="threshold", close_after_days=1e-6) as client:
        ticket = await client.ask("Hello")

        async def closed():
            return (await client.ticket(ticket))["status"] == "closed"

        await eventually(closed)
        assert (await client.ticket(ticket))["reply"]["automatic"]
