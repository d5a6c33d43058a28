"""Looks at a customer's orders only when they ask for something about one."""

from collections.abc import Sequence
from functools import partial
from typing import override

from deskhand.contracts.enums import ActionKind, ErrorCode
from deskhand.contracts.payloads import Failed, FindOrder, OrderFound
from deskhand.features.shop.action_journal import ActionJournal
from deskhand.features.shop.order_source import OrderSource, OrdersUnavailable
from deskhand.features.shop.policy import action_for
from deskhand.shell import Agent, Job, Later, Runtime
from deskhand_orders.claims import ClaimBuilder
from deskhand_orders.order_requests import OrderRequest, is_only_a_choice, request_in


class OrdersAgent(Agent[FindOrder]):
    """Finds the order that a customer means, and what the after-sales policy grants."""

    name = "orders"
    tasks = (FindOrder,)
    fit = 0.8  # so that a user's own agent is preferred

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        settings = runtime.settings
        self._policy = settings.after_sales
        self._orders = OrderSource(runtime.database, settings.shop)
        self._journal = ActionJournal(runtime.database)
        self._claim_builder = ClaimBuilder(
            self._policy, can_act=bool(settings.shop.actions_url or settings.demo)
        )

    @override
    async def execute(self, jobs: Sequence[Job[FindOrder]]) -> list[OrderFound | Later]:
        return [self._begin(job.task) for job in jobs]

    def _begin(self, task: FindOrder) -> OrderFound | Later:
        customer_id, request = task.inquiry.customer_id, _request(task)
        if not (customer_id and request):
            return OrderFound()
        if isinstance(request.wish, ActionKind) and not self._policy.terms(request.wish).offered:
            return OrderFound()
        return Later(partial(self._find, task, request, customer_id))

    async def _find(
        self, task: FindOrder, request: OrderRequest, customer_id: str
    ) -> OrderFound | Failed:
        try:
            orders = await self._orders.of(customer_id)
        except OrdersUnavailable as error:
            return Failed(code=ErrorCode.AGENT_ERROR, detail=str(error))
        if not orders:
            return OrderFound()
        kinds = [request.wish] if isinstance(request.wish, ActionKind) else []
        keys = [action_for(kind, order, self._policy).key for kind in kinds for order in orders]
        return self._claim_builder.find(task, request, orders, await self._journal.find(keys))


def _request(task: FindOrder) -> OrderRequest | None:
    """Return the customer's request.

    Naming an order in answer to our question does not make it less plain.
    """
    text = task.inquiry.text
    request = request_in(text)
    if request and task.choice and is_only_a_choice(task.choice):
        return request_in(text.removesuffix(task.choice)) or request
    return request
