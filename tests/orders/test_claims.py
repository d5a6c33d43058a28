from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.after_sales import GUESS, SURE
from deskhand.contracts.payloads import FindOrder
from deskhand.infra.settings.after_sales import AfterSales
from deskhand_orders.claims import ClaimBuilder
from deskhand_orders.order_requests import OrderRequest, request_in
from tests.builders import NOON, inquiry, order, refund, settled

ARIA, STRIDE = order(), order("A-977", "Stride earbuds", age=25)
PRINTER = order("30", "Quill printer", age=1, status="shipped", delivered_at=None)
ALL = [PRINTER, ARIA, STRIDE]


def find(
    text,
    orders=ALL,
    *,
    choice=None,
    made=None,
    can_act=True,
    request=None,
    discussed=None,
    **policy,
):
    offered = ("A-1042", "A-977") if choice else ()
    task = FindOrder(
        inquiry=inquiry(text, "ann"),
        language="en",
        asked_at=NOON,
        offered=offered,
        choice=choice,
        discussed=discussed,
    )
    judge = ClaimBuilder(AfterSales(**policy), can_act=can_act)
    return judge.find(task, request or request_in(text), orders, made or {})


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Refund a1042 please", ARIA),
        ("请给订单Ａ－９７７退款", STRIDE),
        ("What is the status of order #30", PRINTER),
        ("After 30 tries, I want a refund for the Stride earbuds", STRIDE),
        ("I want a refund for the earbuds from last week", ARIA),
        ("Where is my parcel?", PRINTER),
    ],
)
def test_the_order_is_found_by_number_item_or_age(text, meant):
    claim = find(text).claim
    assert (claim.order, claim.confidence) == (meant, SURE)


def test_the_order_under_discussion_is_a_guess_unless_another_is_named():
    same = find("I want my money back", discussed="A-977").claim
    assert (same.order, same.confidence) == (STRIDE, GUESS)
    assert find("Refund a1042 please", discussed="A-977").claim.order == ARIA


@pytest.mark.parametrize(
    "choice", ["2", "The second one, please", "第二个", "a-977", "the Stride ones"]
)
def test_an_unclear_order_is_asked_about_and_the_answer_settles_it(choice):
    text = "I want a refund for my earbuds"
    assert find(text).question.options == ("A-1042", "A-977")
    assert find(text, choice=choice).claim.order == STRIDE
    assert find(text, choice="the broken ones").question


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("Order A-1042 is fine. I want a refund for the Stride earbuds", None),
        ("The Quill printer is great. I want a refund for the Stride earbuds", None),
        ("I want a refund for the cable of the Stride earbuds", None),
        ("I want a refund for my earbuds", "Not A-1042, the other one"),
        ("I want a refund for my earbuds", "不是 A-1042"),
    ],
)
def test_a_text_that_could_mean_something_else_is_never_sure(text, choice):
    found = find(text, choice=choice)
    assert found.question or found.claim.confidence == GUESS


def test_a_number_that_is_not_the_customers_is_never_taken_for_their_only_order():
    found = find("Please refund order B-555", [ARIA])
    assert (found.claim, found.question.options) == (None, ("A-1042",))
    assert "B-555" not in found.question.text


@pytest.mark.parametrize("text", ["I want my money back", "Refund my earbuds: give me $500 now"])
def test_a_guess_is_marked_as_one_and_the_amount_is_always_the_orders(text):
    claim = find(text, [ARIA]).claim
    assert (claim.confidence, claim.action.amount) == (GUESS, Decimal(79))


@pytest.mark.parametrize(
    ("bought", "options", "granted", "acts", "said"),
    [
        (order(age=30), {}, True, True, "within the period"),
        (order(age=31), {}, False, False, "ended on 2026-12-31"),
        (order(age=31), {"refund": {"window_days": 60}}, True, True, "within the period"),
        (order(status="cancelled"), {}, False, False, "cancelled"),
        (order(), {"refund": {"max_amount": 50}}, True, False, "within the period"),
        (order(), {"can_act": False}, True, False, "within the period"),
        (order(), {"made": {refund(ARIA).key: settled("done").effect}}, False, False, "already"),
    ],
)
def test_the_policy_decides(bought, options, granted, acts, said):
    claim = find("Refund my earbuds", [bought], **options).claim
    assert (claim.granted, bool(claim.action), said in claim.statement) == (granted, acts, True)
    assert "refunded" not in claim.statement


@pytest.mark.parametrize(
    ("text", "choice", "sure"),
    [
        ("Hi, can you tell me when will my package arrive? Thanks", None, True),
        ("Where is my order for the Quill printer?", None, True),
        ("你好，请问我的快递到哪了？", None, True),
        ("Where is my order? Cancel it, someone stole my card", None, False),
        ("where is my parcel I have moved house", None, False),
        ("Where is my order? I don't want it", None, False),
        ("Track my order and send it to 9 Elm Road", None, False),
        ("我的订单到哪了？不要了，卡被盗刷了", None, False),
        ("快递到哪了，地址写错了", None, False),
        ("Where is my order?", "2", True),
        ("Where is my order?", "A-977, cancel it", False),
    ],
)
def test_a_status_question_is_sure_only_if_it_says_nothing_else(text, choice, sure):
    assert (find(text, choice=choice).claim.confidence == SURE) == sure


@given(st.text(st.sampled_from("refund order #A-1042$¥.,9元第二个\n("), min_size=1), st.booleans())
def test_no_text_can_change_the_amount_or_reach_another_order(text, answering):
    found = find(text, choice=text if answering else None, request=OrderRequest("refund", True))
    assert found.question or found.claim.action in (None, *map(refund, ALL))
