"""Performs an action once: check it, record the intention, call the shop, record the outcome.

An entry with a lease is written before each call. Whoever finds one whose lease has run out knows
that the call may have happened, and asks the shop before anything else.
"""

from datetime import UTC, datetime, timedelta

from deskhand.contracts.after_sales import BY_HAND, Effect
from deskhand.contracts.enums import ActionMode, EffectState
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import PerformAction
from deskhand.features.shop.action_journal import ActionJournal, JournalEntry
from deskhand.features.shop.order_source import OrderSource, OrdersUnavailable
from deskhand.features.shop.policy import action_for, needs_approval, obstacle
from deskhand.infra.settings import Policy
from deskhand_effects.shop_client import CallOutcome, CallReport, ShopClient

LEASE_FACTOR = 1.5
"""How much longer than a call may take its lease lasts."""

# In the journal, "pending" with no lease means that the shop is known not to have it.
_STATES = {
    CallOutcome.DONE: EffectState.DONE,
    CallOutcome.REFUSED: EffectState.REFUSED,
    CallOutcome.ABSENT: EffectState.PENDING,
    CallOutcome.UNCERTAIN: EffectState.UNKNOWN,
    CallOutcome.UNKNOWABLE: EffectState.UNKNOWN,
}
_WITHOUT_A_CALL = {
    ActionMode.RECORD: (EffectState.DONE, BY_HAND),
    ActionMode.WITHDRAW: (EffectState.REFUSED, "The customer wrote again before it was begun."),
}

_Outcome = tuple[EffectState, str | None]


class _TryLater(Exception):
    """The shop cannot tell just now, or another attempt is at work."""


class ActionExecutor:
    """Performs each action at most once, with the journal as its record."""

    def __init__(
        self, journal: ActionJournal, orders: OrderSource, shop_client: ShopClient, policy: Policy
    ) -> None:
        self._journal = journal
        self._orders = orders
        self._shop_client = shop_client
        self._policy = policy

    async def settle(self, ticket_id: str, task: PerformAction) -> Effect:
        """Perform the action if it is still due, and return its state.

        It is safe to call any number of times, from any replica. `pending` means: ask again.
        """
        try:
            state, detail = await self._settle(ticket_id, task)
        except _TryLater, OrdersUnavailable:
            state, detail = EffectState.PENDING, None
        return Effect(action=task.action, state=state, detail=detail)

    async def _settle(self, ticket_id: str, task: PerformAction) -> _Outcome:
        entry = await self._reconciled(
            task.action.key, insist=task.mandate is not ActionMode.RECORD
        )
        if entry and (outcome := _already_settled(entry, ticket_id, task)):
            return outcome
        intention = self._intention(ticket_id, task, entry)
        if task.mandate in _WITHOUT_A_CALL:
            state, detail = _WITHOUT_A_CALL[task.mandate]
            await self._write(intention, state=state, detail=detail, lease_until=None)
            return state, detail
        in_doubt = entry is not None and entry.state is EffectState.UNKNOWN
        if objection := await self._objection(task):
            return EffectState.UNKNOWN if in_doubt else EffectState.REFUSED, objection
        await self._write(intention)
        report = await self._shop_client.perform(task.action, intention.idempotency_key)
        # A repeat that fails says nothing of the first call.
        if report.outcome is CallOutcome.UNCERTAIN or (
            in_doubt and report.outcome is not CallOutcome.DONE
        ):
            raise _TryLater  # and the lease stays, as the shop may still be at work
        entry = await self._record(intention, report)
        return entry.state, entry.detail

    async def _reconciled(self, key: str, *, insist: bool) -> JournalEntry | None:
        """Return the journal's entry, after asking the shop if a call's outcome is missing."""
        entry = (await self._journal.find([key])).get(key)
        if entry is None or not (entry.lease_until or entry.state is EffectState.UNKNOWN):
            return entry
        if entry.lease_until and entry.lease_until > datetime.now(UTC):
            raise _TryLater
        report = await self._shop_client.look_up(entry.idempotency_key)
        if report.outcome is CallOutcome.UNCERTAIN and insist:
            raise _TryLater
        return await self._record(entry, report)

    async def _objection(self, task: PerformAction) -> str | None:
        """Return why the action must not be made, if it must not.

        The order is read afresh: nothing that an agent said of it is believed.
        """
        action, policy = task.action, self._policy.after_sales
        orders = await self._orders.of(action.customer_id)
        order = next((order for order in orders if order.id == action.order_id), None)
        if order is None:
            return "The customer has no such order."
        if action != action_for(action.kind, order, policy):
            return "The amount is not the one that the order and the policy give."
        if task.approved_at is None and needs_approval(action, order, policy):
            return "It needs a person's approval."
        if task.approved_at is None and not task.confirmed:
            return "The customer has not confirmed it."
        return obstacle(action.kind, order, policy, task.asked_at.date())

    def _intention(
        self, ticket_id: str, task: PerformAction, earlier: JournalEntry | None
    ) -> JournalEntry:
        """Return the entry to write before calling the shop."""
        now, version = datetime.now(UTC), earlier.version + 1 if earlier else 1
        key = derive_id(task.action, task.action.customer_id, version)
        if earlier and earlier.state is not EffectState.REFUSED and earlier.action == task.action:
            key = earlier.idempotency_key
        return JournalEntry(
            id=task.action.key,
            action=task.action,
            state=EffectState.PENDING,
            ticket_id=ticket_id,
            tried_at=max(now, task.approved_at or now),
            idempotency_key=key,
            version=version,
            updated_at=now,
            lease_until=now + timedelta(seconds=LEASE_FACTOR * self._policy.shop.timeout),
        )

    async def _record(self, entry: JournalEntry, report: CallReport) -> JournalEntry:
        changes = {"state": _STATES[report.outcome], "detail": report.detail, "lease_until": None}
        return await self._write(entry, version=entry.version + 1, **changes)

    async def _write(self, entry: JournalEntry, **changes: object) -> JournalEntry:
        entry = entry.model_copy(update={"updated_at": datetime.now(UTC), **changes})
        if not await self._journal.write(entry):
            raise _TryLater
        return entry


def _already_settled(entry: JournalEntry, ticket_id: str, task: PerformAction) -> _Outcome | None:
    """Return the journal's answer to this task, unless it leaves room for another try."""
    same = entry.action == task.action
    ours = same and entry.ticket_id == ticket_id
    approved_since = task.approved_at is not None and task.approved_at > entry.tried_at
    match entry.state:
        case EffectState.DONE if not (ours or task.mandate is ActionMode.RECORD):
            return EffectState.REFUSED, f"A {entry.action} was made for ticket {entry.ticket_id}."
        case EffectState.DONE:
            stands = True
        case EffectState.UNKNOWN:
            repeat = task.mandate is ActionMode.REPEAT and same and approved_since
            stands = not (repeat or task.mandate is ActionMode.RECORD)
        case EffectState.REFUSED:
            stands = ours and not approved_since
        case EffectState.PENDING:
            stands = False
    return (entry.state, entry.detail) if stands else None
