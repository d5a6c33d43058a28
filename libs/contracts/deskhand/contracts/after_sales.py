"""What a customer asks about an order, and what is done about it."""

from typing import Annotated, Literal, override

from pydantic import Field

from deskhand.contracts.base import Confidence, Contract
from deskhand.contracts.documents import Currency, Money, Order
from deskhand.contracts.enums import ActionKind, EffectState
from deskhand.contracts.ids import derive_id
from deskhand.contracts.text import Label, Line

Wish = ActionKind | Literal["status"]

SURE = 0.98
GUESS = 0.45
BY_HAND = "by hand"


class Action(Contract):
    """A change in the world outside. Agents propose it, and only the effects service makes it."""

    kind: ActionKind
    order_id: Label
    customer_id: Label
    amount: Money
    currency: Currency | None

    @property
    def key(self) -> str:
        """An id shared by actions that exclude each other: an order's refund and replacement."""
        return derive_id(self.order_id, self.kind is ActionKind.COUPON)

    @property
    def amount_text(self) -> str:
        return " ".join(filter(None, (str(self.amount), self.currency)))

    @override
    def __str__(self) -> str:
        return f"{self.kind} of {self.amount_text} for order {self.order_id}"


class Effect(Contract):
    """An action that was asked for, and what came of it."""

    action: Action
    state: EffectState
    detail: Line | None = None
    """The shop's reference if it is done, and otherwise the cause."""

    @property
    def by_hand(self) -> bool:
        """Whether a person made it, and Deskhand only recorded that."""
        return self.detail == BY_HAND


class Claim(Contract):
    """A wish about one of the customer's own orders, judged by the after-sales policy."""

    wish: Wish
    order: Order
    confidence: Confidence
    """That this is the order and the wish that the customer means. Below `SURE`, a person looks."""
    granted: bool
    action: Action | None
    """Null also if it is granted, but no endpoint is set to act on."""
    statement: Annotated[str, Field(min_length=1, max_length=10_000)]
    """The facts and the verdict, for the customer. It never says that `action` is done: the
    orchestrator adds that from the outcome."""
    language: str


class OrderQuestion(Contract):
    """A question for a customer who could mean several orders."""

    text: Annotated[str, Field(min_length=1, max_length=50_000)]
    options: Annotated[tuple[Label, ...], Field(min_length=1, max_length=20)]
    """The ids of the orders, as the text numbers them."""
    language: str
