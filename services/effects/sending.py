"""Sets up a courier for each webhook and helpdesk, and keeps their log short."""

from datetime import UTC, datetime, timedelta

from prometheus_client import Counter

from deskhand.contracts.vocabulary import EFFECTS
from deskhand.desk import Desk
from deskhand.desk.desk import SWEEP_SECONDS
from deskhand.helpdesks import connectors
from deskhand.services.effects.courier import Courier
from deskhand.services.effects.messenger import Messenger
from deskhand.services.effects.webhook import Webhook
from deskhand.shell import Runtime, repeat
from deskhand.shell.service import Loop
from deskhand.store.deliveries import Outbox
from deskhand.store.delivery_log import DeliveryLog
from deskhand.store.links import Links

PRUNE_SECONDS = 600


def sending_loops(runtime: Runtime) -> list[Loop]:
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
        loops.append(Courier(Outbox(database, name), Webhook(endpoint), webhooks, count).run())
    if not helpdesks.any:
        return loops
    desk = Desk(runtime, service=EFFECTS)  # for the takeovers that are found here
    loops += [desk.intake.relay(), repeat(desk.intake.sweep, every=SWEEP_SECONDS)]
    for connector in connectors(helpdesks):
        outbox, links = Outbox(database, connector.name), Links(database, connector.name)
        messenger = Messenger(connector, outbox, log, links, desk, helpdesks)
        loops.append(Courier(outbox, messenger, helpdesks, count).run())
    return loops
