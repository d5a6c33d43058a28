"""Settings under `after_sales`."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract
from deskhand.contracts.documents import Currency, Money, OrderStatus
from deskhand.contracts.enums import ActionKind


class ActionTerms(Contract):
    """When one kind of action is granted."""

    offered: bool = True
    """Whether customers can get this at all."""
    window_days: Annotated[int, Field(ge=0, le=36_500)] = 30
    """Days from delivery, or else from the order, up to the day (UTC) on which the customer first
    wrote, if that was in the past week."""
    states: tuple[OrderStatus, ...] = ("delivered",)
    """The order statuses in which it is granted."""
    max_amount: Money | None = None
    """Above this, nothing is proposed and a person decides."""
    automatic_up_to: Money | None = None
    """Up to this amount, the customer's confirmation is enough, with no reviewer."""
    send_back: bool = True
    """Whether the terms that the customer confirms have them return the items."""


class CouponTerms(ActionTerms):
    """When a coupon is granted, and what it is worth."""

    offered: bool = False
    """Whether customers can get a coupon at all."""
    send_back: bool = False
    """Whether the terms that the customer confirms have them return the items."""
    amount: Money = Decimal(5)
    """The coupon's value. Refunds and replacements are for the whole order."""


class AfterSales(Contract):
    """When customers get a refund, a replacement or a coupon."""

    currency: Currency | None = None
    """The currency of these amounts, such as `USD`. A person decides on an order in another
    currency and, while this is unset, on every order that names one."""
    refund: ActionTerms = ActionTerms()
    """When an order is refunded."""
    replacement: ActionTerms = ActionTerms()
    """When an order is replaced."""
    coupon: CouponTerms = CouponTerms()
    """When a coupon is given."""

    def terms(self, kind: ActionKind) -> ActionTerms:
        terms: ActionTerms = getattr(self, kind)
        return terms
