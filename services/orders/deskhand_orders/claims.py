"""Turns a wish and a customer's orders into a claim, or a question. No I/O."""

from collections.abc import Mapping, Sequence

from deskhand.contracts.after_sales import GUESS, SURE, Claim, Effect
from deskhand.contracts.documents import Order
from deskhand.contracts.enums import ActionKind, EffectState
from deskhand.contracts.payloads import FindOrder, OrderFound
from deskhand.features.shop.policy import Obstacle, action_for, last_day, obstacle
from deskhand.infra.settings.after_sales import AfterSales
from deskhand.language.action_mentions import other_amount
from deskhand_orders.matching import OrderMatch, chosen_position, is_all_of, match
from deskhand_orders.order_messages import CHINESE, ENGLISH, OrderMessages
from deskhand_orders.order_requests import OrderRequest

OPTIONS = 10

_UNDER_WAY = ("pending", "paid", "shipped")
_UNDONE = ("cancelled", "refunded", "returned")


class ClaimBuilder:
    """Judges a request against a customer's orders and the after-sales policy."""

    def __init__(self, policy: AfterSales, *, can_act: bool) -> None:
        self._policy = policy
        self._can_act = can_act

    def find(
        self,
        task: FindOrder,
        request: OrderRequest,
        orders: Sequence[Order],
        made: Mapping[str, Effect],
    ) -> OrderFound:
        """Return the claim, or the question.

        `orders` are all the customer's, and `made` their actions so far, by key.
        """
        wording = CHINESE if task.language == CHINESE.language else ENGLISH
        candidates, named = _meant(task, orders)
        if request.wish == "status" and not named:
            under_way = [order for order in candidates if order.status in _UNDER_WAY]
            candidates, named = under_way or candidates, bool(under_way)
        if len(candidates) != 1:
            return OrderFound(question=wording.question((candidates or orders)[:OPTIONS]))
        [order] = candidates
        whole = is_all_of(request.thing, order) and _only_chooses(task, order)
        sure = (
            named and request.plain and whole and not other_amount(task.inquiry.text, order.amount)
        )
        claim = Claim(
            wish=request.wish,
            order=order,
            confidence=SURE if sure else GUESS,
            granted=False,
            action=None,
            statement=wording.facts(order),
            language=wording.language,
        )
        if isinstance(request.wish, ActionKind):
            claim = self._decided(claim, request.wish, task, wording, made)
        return OrderFound(claim=claim)

    def _decided(
        self,
        claim: Claim,
        kind: ActionKind,
        task: FindOrder,
        wording: OrderMessages,
        made: Mapping[str, Effect],
    ) -> Claim:
        action = action_for(kind, claim.order, self._policy)
        against = obstacle(kind, claim.order, self._policy, task.asked_at.date())
        changes: dict[str, object] = {}
        if (earlier := made.get(action.key)) and earlier.state is EffectState.DONE:
            verdict = wording.verdict(wording.had_already, earlier.action.kind)
        elif against is Obstacle.WRONG_STATE:
            verdict = wording.verdict(wording.wrong_state, kind)
            if claim.order.status not in _UNDONE:  # it may be lost, or still to be cancelled
                changes["confidence"] = GUESS
        elif against is Obstacle.TOO_LATE:
            ended = last_day(kind, claim.order, self._policy)
            verdict = wording.verdict(wording.too_late, kind, ended)
            if claim.order.delivered_at is None:  # it may have come late
                changes["confidence"] = GUESS
        else:
            verdict, changes = wording.verdict(wording.in_time, kind), {"granted": True}
            if self._can_act and against is None:
                changes["action"] = action
        return claim.model_copy(update={"statement": claim.statement + verdict, **changes})


def _meant(task: FindOrder, orders: Sequence[Order]) -> OrderMatch:
    """Return the orders that the customer may mean.

    An answer to our question outweighs all that was written before it.

    Of several that fit, the one that the conversation was about is a guess.
    """
    today = task.asked_at.date()
    if task.choice is None:
        found = match(task.inquiry.text, orders, today)
        same = [order for order in found.orders if order.id == task.discussed]
        return OrderMatch(same, named=False) if same and len(found.orders) > 1 else found
    by_id = {order.id: order for order in orders}
    offered = [by_id.get(key) for key in task.offered]
    place = chosen_position(task.choice)
    if place is not None and place < len(offered) and (order := offered[place]):
        return OrderMatch([order], named=True)
    among_all = match(task.choice, orders, today)
    return among_all if among_all.named else match(task.choice, list(filter(None, offered)), today)


def _only_chooses(task: FindOrder, order: Order) -> bool:
    """Return whether the answer to our question, if any, does nothing but pick the order."""
    choice = task.choice
    return not choice or chosen_position(choice) is not None or is_all_of(choice, order)
