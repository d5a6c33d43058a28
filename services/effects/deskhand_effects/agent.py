"""Takes the orchestrator's requests for actions. Each runs apart, so a slow one delays no other."""

from collections.abc import Sequence
from functools import partial
from typing import override

from deskhand.contracts.after_sales import Effect
from deskhand.contracts.enums import EFFECTS, EffectState
from deskhand.contracts.payloads import ActionSettled, PerformAction
from deskhand.features.demo.content import is_demo_action
from deskhand.features.demo.shop import DEMO_SHOP_URL, demo_shop
from deskhand.features.shop.action_journal import ActionJournal
from deskhand.features.shop.http_client import shop_http_client
from deskhand.features.shop.order_source import OrderSource
from deskhand.shell import Agent, Job, Later, Runtime
from deskhand.shell.service import Loop
from deskhand_effects.action_executor import ActionExecutor
from deskhand_effects.destinations import sending_loops
from deskhand_effects.shop_client import ShopClient


class EffectsAgent(Agent[PerformAction]):
    """Performs actions in the shop, and runs the delivery workers."""

    name = EFFECTS
    tasks = (PerformAction,)
    concurrency = batch_size = 32

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        shop = runtime.settings.shop
        self._real = self._demo = None
        if shop.actions_url:
            self._real = _executor(
                runtime, ShopClient(shop_http_client(shop), str(shop.actions_url))
            )
        if runtime.settings.demo:
            http = shop_http_client(shop, demo_shop(runtime.database))
            self._demo = _executor(runtime, ShopClient(http, DEMO_SHOP_URL))

    @override
    def loops(self) -> Sequence[Loop]:
        return [*super().loops(), *sending_loops(self.runtime)]

    @override
    async def execute(self, jobs: Sequence[Job[PerformAction]]) -> list[Later]:
        return [Later(partial(self._settle, job)) for job in jobs]

    async def _settle(self, job: Job[PerformAction]) -> ActionSettled:
        """Settle the action. One on a demo order never goes to the real shop."""
        action = job.task.action
        if is_demo_action(action):
            executor, cause = self._demo, "The order was the demo's, which has been removed."
        else:
            executor, cause = (
                self._real or self._demo,
                "The effects service has no shop.actions_url.",
            )
        if executor:
            return ActionSettled(effect=await executor.settle(job.conversation_id, job.task))
        return ActionSettled(effect=Effect(action=action, state=EffectState.REFUSED, detail=cause))


def _executor(runtime: Runtime, shop_client: ShopClient) -> ActionExecutor:
    settings, database = runtime.settings, runtime.database
    orders = OrderSource(database, settings.shop)
    return ActionExecutor(ActionJournal(database), orders, shop_client, settings)
