"""Words the facts of an order, and the verdict on it, in English and Chinese."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from deskhand.contracts.after_sales import OrderQuestion
from deskhand.contracts.documents import Order
from deskhand.contracts.enums import ActionKind

ITEMS_SHOWN = 3


class OrderMessages(NamedTuple):
    language: str
    comma: str
    names: Mapping[ActionKind, str]
    states: Mapping[str, str]
    delivered: str
    placed: str
    in_time: str
    too_late: str
    wrong_state: str
    had_already: str
    which: str
    option: str
    choose: str

    def facts(self, order: Order) -> str:
        template = (
            self.delivered if order.status == "delivered" and order.delivered_at else self.placed
        )
        return self._about(order, template)

    def verdict(self, template: str, kind: ActionKind, last_day: date | None = None) -> str:
        return template.format(action=self.names[kind], last_day=last_day)

    def question(self, orders: Sequence[Order]) -> OrderQuestion:
        lines = (f"{n}. {self._about(order, self.option)}" for n, order in enumerate(orders, 1))
        return OrderQuestion(
            text="\n\n".join((self.which, "\n".join(lines), self.choose)),
            options=tuple(order.id for order in orders),
            language=self.language,
        )

    def _about(self, order: Order, template: str) -> str:
        more = "…" * (len(order.items) > ITEMS_SHOWN)
        return template.format(
            id=order.id,
            items=self.comma.join(order.items[:ITEMS_SHOWN]) + more,
            ordered_at=order.ordered_at,
            delivered_at=order.delivered_at,
            state=self.states.get(order.status, order.status),
        )


ENGLISH = OrderMessages(
    language="en",
    comma=", ",
    names={kind: kind.value for kind in ActionKind},
    states={},
    delivered="Your order {id} ({items}) was delivered on {delivered_at}.",
    placed="Your order {id} ({items}) of {ordered_at} has the status “{state}”.",
    in_time=" It is within the period for a {action}.",
    too_late=" We are sorry, but the period for a {action} ended on {last_day}.",
    wrong_state=" We are sorry, but we cannot offer a {action} for an order with this status.",
    had_already=" A {action} has already been made for it.",
    which="Hello,\n\nThank you for writing. Which order do you mean?",
    option="{id}: {items}, ordered on {ordered_at}",
    choose="Please reply with its order number, or its place in this list.",
)
CHINESE = OrderMessages(
    language="zh",
    comma="、",
    names={
        ActionKind.REFUND: "退款",
        ActionKind.REPLACEMENT: "换货",
        ActionKind.COUPON: "优惠券补偿",
    },
    states={
        "pending": "待付款",
        "paid": "已付款",
        "shipped": "已发货",
        "delivered": "已签收",
        "cancelled": "已取消",
        "refunded": "已退款",
        "returned": "已退货",
    },
    delivered="您的订单 {id}（{items}）已于 {delivered_at} 签收。",
    placed="您于 {ordered_at} 下单的订单 {id}（{items}）当前状态为“{state}”。",
    in_time="该订单仍在{action}期限内。",
    too_late="很抱歉，该订单的{action}期限已于 {last_day} 截止。",
    wrong_state="很抱歉，此状态的订单无法办理{action}。",
    had_already="该订单此前已办理过{action}。",
    which="您好：\n\n感谢您的来信。请问您说的是哪一个订单？",
    option="{id}：{items}，下单日期 {ordered_at}",
    choose="请回复订单号或上面的序号。",
)
