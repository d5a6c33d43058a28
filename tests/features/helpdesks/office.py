"""A whole system between the two fake helpdesks."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime
from unittest.mock import patch

from deskhand.contracts.documents import Order
from deskhand.features.helpdesks.links import HelpdeskLinks
from deskhand.infra.store.documents import Collection
from deskhand_effects import delivery_worker
from tests import scripted
from tests.builders import order
from tests.features.helpdesks.fake_chatwoot import FakeChatwoot
from tests.features.helpdesks.fake_zammad import FakeZammad
from tests.harness import eventually
from tests.shop import Shop

QUICK = {"first_pause": 0.01, "doubt_seconds": 0}


class Office:
    def __init__(self, client, helpdesks):
        self.client, self.helpdesks = client, helpdesks
        self.database = client.host.runtime.database

    async def tickets(self, helpdesk, conversation):
        links = await HelpdeskLinks(self.database, helpdesk.name).of_conversation(
            str(conversation.id)
        )
        return [await self.client.ticket({"id": link.ticket_id}, wait=30) for link in links]

    async def settled(self, helpdesk, conversation):
        """The latest ticket once nothing is under way, with its deliveries as `log`."""

        async def at_rest():
            await helpdesk.quiet()
            ticket = (await self.tickets(helpdesk, conversation))[-1]
            log = await self.client.json("GET", f"/v1/deliveries?ticket_id={ticket['id']}")
            if any(entry["due_at"] for entry in log["items"]):
                return None
            await helpdesk.quiet()
            lines = [f"{e['type'].removeprefix('ticket.')} {e['state']}" for e in log["items"]]
            unchanged = ticket == await self.client.ticket(ticket, wait=30)
            return unchanged and {**ticket, "log": lines[::-1]}

        return await eventually(at_rest)


@asynccontextmanager
async def eager():
    """Most of these tests' time would be spent waiting for the courier's next look."""
    with patch.object(delivery_worker, "POLL_SECONDS", 0.04):
        yield


@asynccontextmanager
async def office(deployment):
    async with (
        FakeChatwoot().running() as chatwoot,
        FakeZammad().running() as zammad,
        Shop().running() as shop,
    ):
        helpdesks = {"chatwoot": chatwoot, "zammad": zammad}
        settings = {name: helpdesk.settings for name, helpdesk in helpdesks.items()}
        running = deployment.running(
            *scripted.EVERYONE,
            helpdesks=settings | QUICK,
            shop={"actions_url": shop.settings["actions_url"]},
            autonomy="threshold",
        )
        async with running as client, eager():
            chatwoot.gateway = zammad.gateway = str(client.base_url)
            orders = [
                order(f"{letter}-{number}", item, customer_id=customer, today=datetime.now(UTC))
                for letter, customer in (("A", "ann"), ("B", "bob"))
                for number, item in ((1042, "Aria earbuds"), (1077, "Quill printer"))
            ]
            database = client.host.runtime.database
            async with database.transaction() as connection:
                await Collection(database, Order).write(connection, orders)
            yield Office(client, helpdesks)
