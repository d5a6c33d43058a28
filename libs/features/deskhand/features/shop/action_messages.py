"""Words an action's terms and its outcome for the customer. No writer or reviewer edits these."""

from collections.abc import Mapping
from typing import NamedTuple

from deskhand.contracts.after_sales import Action, Claim, Effect
from deskhand.contracts.enums import ActionKind
from deskhand.infra.settings.after_sales import AfterSales
from deskhand.language.reply_templates import TEMPLATES


class _Wording(NamedTuple):
    comma: str
    ask: str
    offered: Mapping[ActionKind, str]
    sends_back: str
    keeps: str
    how_to_confirm: str
    done: Mapping[ActionKind, str]
    done_by_hand: Mapping[ActionKind, str]
    """With no amount: only the person who made it knows that."""
    for_order: str
    send_back: str


_WORDINGS = {
    "en": _Wording(
        comma=", ",
        ask="Before we do anything, please confirm these terms:",
        offered={
            ActionKind.REFUND: "We refund {amount}, for the whole of order {order}: {items}.",
            ActionKind.REPLACEMENT: "We replace the whole of order {order}, free: {items}.",
            ActionKind.COUPON: "We give you a coupon for {amount}, for order {order}: {items}.",
        },
        sends_back="You send back: {items}.",
        keeps="You need not send anything back.",
        how_to_confirm=(
            "Reply “yes” to go ahead. If you want anything else, tell us, and a colleague will "
            "take it from there."
        ),
        done={
            ActionKind.REFUND: "We have refunded {amount}",
            ActionKind.REPLACEMENT: "We have ordered a replacement for you",
            ActionKind.COUPON: "We have issued you a coupon for {amount}",
        },
        done_by_hand={
            ActionKind.REFUND: "We have refunded you",
            ActionKind.REPLACEMENT: "We have ordered a replacement for you",
            ActionKind.COUPON: "We have issued you a coupon",
        },
        for_order=" (order {order}).",
        send_back="As agreed, please send back: {items}. Ask us if you need the address.",
    ),
    "zh": _Wording(
        comma="、",
        ask="办理之前，请您确认以下内容：",
        offered={
            ActionKind.REFUND: "订单 {order}（{items}）整单退款，金额 {amount}。",
            ActionKind.REPLACEMENT: "订单 {order}（{items}）整单免费换货。",
            ActionKind.COUPON: "就订单 {order}（{items}）向您发放 {amount} 的优惠券。",
        },
        sends_back="您需要寄回：{items}。",
        keeps="您无需寄回任何商品。",
        how_to_confirm="同意请回复“确认”。如有其他要求，请直接告诉我们，将由人工客服为您处理。",
        done={
            ActionKind.REFUND: "我们已为您退款 {amount}",
            ActionKind.REPLACEMENT: "我们已为您安排换货",
            ActionKind.COUPON: "我们已为您发放 {amount} 的优惠券",
        },
        done_by_hand={
            ActionKind.REFUND: "我们已为您退款",
            ActionKind.REPLACEMENT: "我们已为您安排换货",
            ActionKind.COUPON: "我们已为您发放优惠券",
        },
        for_order="（订单 {order}）。",
        send_back="请按约定寄回：{items}。如需寄回地址，请告诉我们。",
    ),
}


def with_terms(text: str, claim: Claim, policy: AfterSales) -> str:
    """Return a draft that ends by asking the customer to confirm the claim's action."""
    action, wording = claim.action, _wording(claim.language)
    assert action
    items = wording.comma.join(claim.order.items)
    offered = wording.offered[action.kind].format(
        amount=action.amount_text, order=action.order_id, items=items
    )
    owed = wording.sends_back if policy.terms(action.kind).send_back else wording.keeps
    terms = f"{wording.ask}\n- {offered}\n- {owed.format(items=items)}"
    body, _, after = _around_closing(text)
    return f"{body}\n\n{terms}\n\n{wording.how_to_confirm}{after}"


def outcome(action: Action, language: str | None, *, by_hand: bool = False) -> str:
    """Return the sentence that tells the customer that `action` has been made."""
    order = _wording(language).for_order.format(order=action.order_id)
    return _done(action, language, by_hand=by_hand) + order


def with_outcome(text: str, effect: Effect, language: str | None) -> str:
    """Return a reply that also says what was done, unless it has those very words."""
    if _done(effect.action, language, by_hand=effect.by_hand) in text:
        return text
    return _with_paragraph(text, outcome(effect.action, language, by_hand=effect.by_hand))


def with_reminder(text: str, claim: Claim, policy: AfterSales) -> str:
    """Return a reply that also names what the customer has agreed to send back, if anything."""
    if not (claim.action and policy.terms(claim.action.kind).send_back):
        return text
    wording = _wording(claim.language)
    items = wording.comma.join(claim.order.items)
    return _with_paragraph(text, wording.send_back.format(items=items))


def _wording(language: str | None) -> _Wording:
    return _WORDINGS.get(language or "", _WORDINGS["en"])


def _done(action: Action, language: str | None, *, by_hand: bool) -> str:
    wording = _wording(language)
    done = wording.done_by_hand if by_hand else wording.done
    return done[action.kind].format(amount=action.amount_text)


def _with_paragraph(text: str, paragraph: str) -> str:
    body, closing, after = _around_closing(text)
    return f"{body}\n\n{paragraph}{closing}{after}"


def _around_closing(text: str) -> tuple[str, str, str]:
    """Split a reply at Deskhand's closing paragraph. One without it is all body."""
    closings = (f"\n\n{letter.closing}" for letter in TEMPLATES.values())
    closing = next((closing for closing in closings if closing in text), None)
    return text.rpartition(closing) if closing else (text, "", "")
