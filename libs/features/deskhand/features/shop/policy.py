"""Applies the after-sales policy to an order. No I/O."""

import re
from datetime import date, timedelta
from enum import StrEnum

from deskhand.contracts.after_sales import Action
from deskhand.contracts.documents import Money, Order
from deskhand.contracts.enums import ActionKind
from deskhand.infra.settings.after_sales import AfterSales

_MORE_THAN_ONE = re.compile(
    r"[,;+&|，、；]| and |[x×*] ?(?!1\b)\d+$|^(?!1\b)\d+ ?[x×]", re.IGNORECASE
)


class Obstacle(StrEnum):
    NOT_OFFERED = "The policy does not offer this."
    WRONG_STATE = "The policy does not allow it in the order's state."
    TOO_LATE = "The order's window had closed."
    TOO_LARGE = "The amount is above the policy's limit."


def obstacle(kind: ActionKind, order: Order, policy: AfterSales, asked: date) -> Obstacle | None:
    """Return why the policy does not grant this action on the order, if it does not."""
    terms = policy.terms(kind)
    if not terms.offered:
        return Obstacle.NOT_OFFERED
    if order.status not in terms.states:
        return Obstacle.WRONG_STATE
    if asked > last_day(kind, order, policy):
        return Obstacle.TOO_LATE
    action = action_for(kind, order, policy)
    if terms.max_amount is not None and not _within(action, terms.max_amount, policy):
        return Obstacle.TOO_LARGE
    return None


def last_day(kind: ActionKind, order: Order, policy: AfterSales) -> date:
    """Return the last day on which the action can be asked for."""
    return (order.delivered_at or order.ordered_at) + timedelta(policy.terms(kind).window_days)


def action_for(kind: ActionKind, order: Order, policy: AfterSales) -> Action:
    """Return the action of this kind on the order.

    Its amount is from the order or the policy, never from any text.
    """
    coupon = kind is ActionKind.COUPON
    return Action(
        kind=kind,
        order_id=order.id,
        customer_id=order.customer_id,
        amount=policy.coupon.amount if coupon else order.amount,
        currency=(coupon and policy.currency) or order.currency,
    )


def needs_approval(action: Action, order: Order, policy: AfterSales) -> str | None:
    """Return why a person must approve the action, or None if it is within the operator's limit.

    An action covers the whole order, and of several items only one may be at fault.
    """
    limit = policy.terms(action.kind).automatic_up_to
    if limit is None:
        return f"Every {action.kind} needs a person's approval."
    if action.currency not in (None, policy.currency):
        return f"The limit is not in {action.currency}: see after_sales.currency."
    if action.amount > limit:
        return f"That is above the limit of {limit}."
    if len(order.items) > 1 or _MORE_THAN_ONE.search(order.items[0]):
        return "It covers all of the order's items."
    return None


def _within(action: Action, limit: Money, policy: AfterSales) -> bool:
    comparable = None in (policy.currency, action.currency) or policy.currency == action.currency
    return comparable and action.amount <= limit
