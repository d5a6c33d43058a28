"""Performs an action once: check it, record the intention, call the shop, record the outcome.

An entry with a lease is written before each call. Whoever finds one whose lease has run out knows
that the call may have happened, and asks the shop before anything else.
"""

from datetime import UTC, datetime, timedelta

from deskhand.contracts.after_sales import Effect
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import PerformAction
from deskhand.contracts.vocabulary import EffectState
from deskhand.services.effects.till import Fate, Report, Till
from deskhand.settings import Policy
from deskhand.shop.journal import Entry, Journal
from deskhand.shop.order_book import OrderBook, OrdersUnavailable
from deskhand.shop.terms import action_for, needs_approval, obstacle

LEASE_FACTOR = 1.5
"""How much longer than a call may take its lease lasts."""

# In the journal, "pending" with no lease means that the shop is known not to have it.
_STATES = {
    Fate.DONE: EffectState.DONE,
    Fate.REFUSED: EffectState.REFUSED,
    Fate.ABSENT: EffectState.PENDING,
    Fate.UNKNOWABLE: EffectState.UNKNOWN,
}


class Clerk:
    def __init__(self, journal: Journal, orders: OrderBook, till: Till, policy: Policy) -> None:
        self._journal = journal
        self._orders = orders
        self._till = till
        self._policy = policy

    async def settle(self, ticket_id: str, task: PerformAction) -> Effect:
        """Safe to call any number of times, from any replica. `pending` means: ask again."""

        def answer(state: EffectState, detail: str | None = None) -> Effect:
            return Effect(action=task.action, state=state, detail=detail)

        entry = (await self._journal.find([task.action.key])).get(task.action.key)
        if entry and entry.lease_until and entry.lease_until > datetime.now(UTC):
            return answer(EffectState.PENDING)
        ours = entry is not None and (entry.ticket_id, entry.action) == (ticket_id, task.action)
        approved_since = ours and entry and (task.approval or 0) > (entry.approval or 0)
        if entry and (entry.lease_until or entry.state is EffectState.UNKNOWN):
            report = await self._till.look_up(entry.idempotency_key)
            if report.fate is Fate.UNCERTAIN or not (entry := await self._record(entry, report)):
                return answer(EffectState.PENDING)
            if entry.state is EffectState.UNKNOWN and not approved_since:
                return answer(entry.state, entry.detail)
        if entry and entry.state is EffectState.DONE and not ours:
            earlier = f"Ticket {entry.ticket_id} had a {entry.action}."
            return answer(EffectState.REFUSED, earlier)
        if entry and entry.state is EffectState.DONE:
            return answer(entry.state, entry.detail)
        if entry and entry.state is EffectState.REFUSED and ours and not approved_since:
            return answer(entry.state, entry.detail)
        return answer(*await self._perform(ticket_id, task, entry))

    async def _perform(
        self, ticket_id: str, task: PerformAction, earlier: Entry | None
    ) -> tuple[EffectState, str | None]:
        in_doubt = earlier is not None and earlier.state is EffectState.UNKNOWN
        try:
            objection = await self._objection(task)
        except OrdersUnavailable:
            return EffectState.PENDING, None
        if objection:
            return EffectState.UNKNOWN if in_doubt else EffectState.REFUSED, objection
        intention = self._intention(ticket_id, task, earlier)
        if not await self._journal.write(intention):
            return EffectState.PENDING, None
        report = await self._till.perform(task.action, intention.idempotency_key)
        # A repeat that fails says nothing of the first call.
        if report.fate is Fate.UNCERTAIN or (in_doubt and report.fate is not Fate.DONE):
            return EffectState.PENDING, None  # the lease stays: the shop may still be at work
        outcome = await self._record(intention, report)
        return (outcome.state, outcome.detail) if outcome else (EffectState.PENDING, None)

    async def _objection(self, task: PerformAction) -> str | None:
        """The order is read afresh: nothing that an agent said of it is believed."""
        action, policy = task.action, self._policy.after_sales
        orders = await self._orders.of(action.customer_id)
        order = next((order for order in orders if order.id == action.order_id), None)
        if order is None:
            return "The customer has no such order."
        if action != action_for(action.kind, order, policy):
            return "The amount is not the one that the order and the policy give."
        if task.approval is None and needs_approval(action, order, policy):
            return "It needs a person's approval."
        return obstacle(action.kind, order, policy, task.asked_at.date())

    def _intention(self, ticket_id: str, task: PerformAction, earlier: Entry | None) -> Entry:
        now, version = datetime.now(UTC), earlier.version + 1 if earlier else 1
        key = derive_id(task.action, task.action.customer_id, version)
        if earlier and earlier.state is not EffectState.REFUSED and earlier.action == task.action:
            key = earlier.idempotency_key
        return Entry(
            id=task.action.key,
            action=task.action,
            state=EffectState.PENDING,
            ticket_id=ticket_id,
            approval=task.approval,
            idempotency_key=key,
            version=version,
            updated_at=now,
            lease_until=now + timedelta(seconds=LEASE_FACTOR * self._policy.shop.timeout),
        )

    async def _record(self, entry: Entry, report: Report) -> Entry | None:
        """None if another attempt got there first."""
        changed = entry.next(
            state=_STATES[report.fate], detail=report.detail, updated_at=datetime.now(UTC)
        )
        return changed if await self._journal.write(changed) else None
