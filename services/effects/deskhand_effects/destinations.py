"""Sets up a delivery worker for each webhook and helpdesk, and prunes their log."""

from datetime import UTC, datetime, timedelta

from prometheus_client import Counter

from deskhand.contracts.enums import EFFECTS
from deskhand.features.deliveries.log import DeliveryLog
from deskhand.features.deliveries.outbox import Outbox
from deskhand.features.helpdesks import connectors
from deskhand.features.helpdesks.links import HelpdeskLinks
from deskhand.features.tickets import TicketService
from deskhand.features.tickets.service import SWEEP_SECONDS
from deskhand.shell import Runtime, repeat
from deskhand.shell.service import Loop
from deskhand_effects.delivery_worker import DeliveryWorker
from deskhand_effects.helpdesk_sender import HelpdeskSender
from deskhand_effects.webhook_sender import WebhookSender

PRUNE_SECONDS = 600


def sending_loops(runtime: Runtime) -> list[Loop]:
    """Return the loops that send deliveries, and the one that prunes their log."""
    database, log = runtime.database, DeliveryLog(runtime.database)
    webhooks, helpdesks = runtime.settings.webhooks, runtime.settings.helpdesks

    async def prune() -> None:
        kept = timedelta(days=webhooks.keep_days)
        await log.prune(before=datetime.now(UTC) - kept)

    loops = [repeat(prune, every=PRUNE_SECONDS)]
    if not (webhooks.endpoints or helpdesks.any):
        return loops
    count = Counter(
        "deskhand_delivery_attempts",
        "Attempts to reach a webhook or helpdesk, by the state that they left the delivery in.",
        ["destination", "state"],
        registry=runtime.observer.registry,
    )
    for name, endpoint in webhooks.destinations.items():
        loops.append(
            DeliveryWorker(Outbox(database, name), WebhookSender(endpoint), webhooks, count).run()
        )
    if not helpdesks.any:
        return loops
    tickets = TicketService(runtime, service=EFFECTS)  # for the takeovers that are found here
    loops += [tickets.intake.relay(), repeat(tickets.intake.sweep, every=SWEEP_SECONDS)]
    for connector in connectors(helpdesks):
        outbox, links = Outbox(database, connector.name), HelpdeskLinks(database, connector.name)
        sender = HelpdeskSender(connector, outbox, log, links, tickets, helpdesks)
        loops.append(DeliveryWorker(outbox, sender, helpdesks, count).run())
    return loops
