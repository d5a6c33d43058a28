"""An accepted ticket outlives the processes and the bus that were handling it."""

import pytest

from deskhand.infra.bus import BusUnavailable
from tests import scripted
from tests.harness import eventually, kinds
from tests.scripted import EVERYONE

pytestmark = pytest.mark.slow


async def test_a_ticket_accepted_while_the_bus_is_down_is_visible_and_later_answered(
    deployment, monkeypatch
):
    async def down(records):
        raise BusUnavailable

    async with deployment.running(*EVERYONE) as client:
        with monkeypatch.context() as outage:
            outage.setattr(client.host.runtime.bus.transport, "publish", down)
            ticket = await client.ask("Hello", wait=0.2)
            await client.write(ticket, "Anyone?", wait=0)
            [listed] = (await client.json("GET", "/v1/tickets?status=open"))["items"]
            assert (listed["id"], listed["turn"]) == (ticket["id"], 2)
            assert kinds(await client.trail(ticket)) == ["customer_wrote"] * 2
        rested = await client.ticket(ticket, wait=30)
    assert (rested["stage"], rested["turn"]) == ("needs_human", 2)


async def test_a_ticket_goes_on_from_wherever_a_restart_found_it(deployment):
    async with deployment.running("gateway") as client:
        ticket = await client.ask("Hello", wait=0)
    async with deployment.running("gateway", "orchestrator", scripted.Intent) as client:

        async def is_classified():
            return (await client.ticket(ticket))["stage"] == "intent_classified"

        await eventually(is_classified)
    async with deployment.running(*EVERYONE, autonomy="threshold") as client:
        rested = await client.ticket(ticket, wait=30)
    assert [message["author"] for message in rested["messages"]] == ["customer", "deskhand"]
