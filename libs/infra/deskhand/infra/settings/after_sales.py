"""The shop's endpoints, and what its customers are entitled to."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field, HttpUrl, SecretStr

from deskhand.contracts.base import Contract
from deskhand.contracts.documents import Currency, Money, OrderStatus
from deskhand.contracts.enums import ActionKind


class ShopSettings(Contract):
    orders_url: HttpUrl | None = None
    """Asked for a customer's orders, in place of the imported ones."""
    actions_url: HttpUrl | None = None
    """Performs actions. Without it, people do."""
    api_key: SecretStr | None = None
    timeout: Annotated[float, Field(gt=0, le=60)] = 10


class ActionTerms(Contract):
    """When one kind of action is granted."""

    offered: bool = True
    window_days: Annotated[int, Field(ge=0, le=36_500)] = 30
    """From delivery, or from the order if it has no delivery date."""
    states: tuple[OrderStatus, ...] = ("delivered",)
    max_amount: Money | None = None
    """Above this, nothing is proposed and a person decides."""
    automatic_up_to: Money | None = None
    """Up to this, the customer's confirmation is enough, and no person need approve."""
    send_back: bool = True
    """Whether the terms that they confirm have them return the order's items."""


class CouponTerms(ActionTerms):
    offered: bool = False
    send_back: bool = False
    amount: Money = Decimal(5)


class AfterSales(Contract):
    currency: Currency | None = None
    """Of the amounts here. A person decides on an order in another, and while this is not set, on
    every order that names one."""
    refund: ActionTerms = ActionTerms()
    replacement: ActionTerms = ActionTerms()
    coupon: CouponTerms = CouponTerms()

    def terms(self, kind: ActionKind) -> ActionTerms:
        terms: ActionTerms = getattr(self, kind)
        return terms
