from datetime import timedelta

from deskhand.services.orchestrator import service
from deskhand.services.orchestrator.upkeep import close
from tests.builders import NOON
from tests.harness import eventually
from tests.orchestrator.life import Life
from tests.scripted import EVERYONE


def test_only_a_resolved_ticket_is_closed_and_only_after_the_set_time():
    def status(life, days):
        return close(life.ticket, NOON + timedelta(days), life.policy).ticket.status

    resolved, waiting = Life().run(), Life(autonomy="off").run()
    assert [status(resolved, 6.9), status(resolved, 7.1)] == ["resolved", "closed"]
    assert status(waiting, 100) == "processing"


async def test_it_happens_by_itself_and_the_reply_stays(deployment, monkeypatch):
    monkeypatch.setattr(service, "CLOSE_SECONDS", 0.1)
    async with deployment.running(*EVERYONE, autonomy="threshold", close_after_days=1e-6) as client:
        ticket = await client.ask("Hello")

        async def closed():
            return (await client.ticket(ticket))["status"] == "closed"

        await eventually(closed)
        assert (await client.ticket(ticket))["reply"]["automatic"]
