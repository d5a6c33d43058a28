"""The real services, under the user's settings, cut off from their data and other systems."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import override

import httpx
from pydantic import SecretStr

from deskhand.cli.hosting import new_host
from deskhand.contracts.enums import EFFECTS, GATEWAY
from deskhand.contracts.payloads import ActionSettled, PerformAction
from deskhand.features.search.learning_agent import LearningAgent
from deskhand.features.shop.action_journal import ActionJournal
from deskhand.features.shop.http_client import shop_http_client
from deskhand.features.shop.order_source import OrderSource
from deskhand.features.tickets import TicketService
from deskhand.infra.settings import KafkaSettings, LoadSettings, Settings
from deskhand.infra.settings.conversation import ConversationSettings
from deskhand.infra.settings.helpdesks import HelpdeskSettings
from deskhand.infra.settings.webhooks import WebhookSettings
from deskhand.infra.store.migrations import migrate
from deskhand.shell import Agent, Job, Runtime, Service
from deskhand.shell.host import Host, listen
from deskhand.shell.service import Loop
from deskhand_effects.action_executor import ActionExecutor
from deskhand_effects.shop_client import ShopClient

UNTIL_AT_REST = float("inf")
"""A wait that the ticket's own time budget ends."""


class SandboxIntake(Service):
    """Stands in for the gateway: its ticket service, without its API."""

    name = GATEWAY

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.ticket_service = TicketService(runtime, service=self.name)

    @override
    def loops(self) -> Sequence[Loop]:
        return self.ticket_service.loops()


class SandboxEffects(Agent[PerformAction]):
    """Stands in for the effects service, with a mock shop that confirms every action."""

    name = EFFECTS
    tasks = (PerformAction,)

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        settings, database = runtime.settings, runtime.database
        shop = httpx.MockTransport(lambda _: httpx.Response(200, json={"status": "done"}))
        shop_client = ShopClient(shop_http_client(settings.shop, shop), "http://shop.invalid")
        self._executor = ActionExecutor(
            ActionJournal(database), OrderSource(database, settings.shop), shop_client, settings
        )

    @override
    async def execute(self, jobs: Sequence[Job[PerformAction]]) -> list[ActionSettled]:
        return [
            ActionSettled(effect=await self._executor.settle(job.conversation_id, job.task))
            for job in jobs
        ]


class Sandbox:
    """The running services of a sandbox."""

    def __init__(self, host: Host) -> None:
        self.runtime = host.runtime
        self.ticket_service = next(
            s.ticket_service for s in host.services if isinstance(s, SandboxIntake)
        )
        self._learners = [s for s in host.services if isinstance(s, LearningAgent)]

    async def catch_up(self) -> None:
        """Wait until the agents know all that is stored."""
        await asyncio.gather(*(agent.catch_up() for agent in self._learners))


@asynccontextmanager
async def start_sandbox(
    settings: Settings,
    services: Sequence[type[Service]],
    *,
    populate: Callable[[Runtime], Awaitable[None]],
) -> AsyncIterator[Sandbox]:
    """Run the services on a temporary database, which is deleted afterwards.

    `populate` fills it before the agents load.
    """
    kept = [service for service in services if service.name not in (GATEWAY, EFFECTS)]
    with tempfile.TemporaryDirectory(prefix="deskhand-") as folder:
        runtime = Runtime(_isolated(settings, Path(folder)))
        try:
            await migrate(runtime.database)
            await populate(runtime)
            host = new_host(runtime, [SandboxIntake, SandboxEffects, *kept])
        except BaseException:
            await runtime.close()
            raise
        with listen("127.0.0.1", 0) as listener:
            async with host.running(listener):
                await host.ready.wait()
                yield Sandbox(host)


def _isolated(settings: Settings, folder: Path) -> Settings:
    """Return the settings without the user's database, broker and endpoints.

    `demo` and `shop.actions_url` stay, as drafts depend on them. Nothing here acts on them.
    """
    return settings.model_copy(
        update={
            "data_dir": folder,
            "database_url": None,
            "kafka": KafkaSettings(),
            "api_key": SecretStr(secrets.token_hex()),
            "shop": settings.shop.model_copy(update={"orders_url": None, "api_key": None}),
            "webhooks": WebhookSettings(),
            "helpdesks": HelpdeskSettings(),
            "conversation": ConversationSettings(action_pause=0, replies_per_day=1_000_000),
            "load": LoadSettings(concurrency=settings.load.concurrency),
        }
    )
