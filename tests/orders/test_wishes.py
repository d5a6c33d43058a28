"""The texts are model-written."""

import pytest

from deskhand.services.orders.wishes import request_in


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("The earbuds I bought last week won't pair. I want my money back.", "refund"),
        ("My earbuds will not pair and I want a refund", "refund"),
        ("They don't work, please refund order A-1042", "refund"),
        ("REFUND ME", "refund"),
        ("I'd like a full refund for the $79.00 earbuds.", "refund"),
        ("I don't want a refund, just send a replacement", "replacement"),
        ("Please replace them instead of a refund", "replacement"),
        ("Please give me a voucher for the trouble", "coupon"),
        ("Where is my order?", "status"),
        ("what is the status of order A-1042", "status"),
        ("上周买的耳机连不上手机，我要退款", "refund"),
        ("耳机配对不了想退款", "refund"),
        ("我不要退款，给我换货", "replacement"),
        ("我的订单到哪了", "status"),
    ],
)
def test_a_plain_request_is_understood(text, wish):
    assert request_in(text) == (wish, True)


@pytest.mark.parametrize(
    "text",
    [
        "Can I get a refund?",
        "If this cannot be fixed I want my money back",
        "I want a refund or a replacement",
        "I want to return my earbuds",
        "请问可以退款吗",
        "耳机不好用，想退货",
    ],
)
def test_a_tentative_one_is_left_to_a_person(text):
    assert request_in(text).plain is False


@pytest.mark.parametrize(
    "text",
    [
        "My earbuds will not pair",
        "I do not want a refund, I want them to work",
        "Where is my refund?",
        "I would like to read your refund policy",
        "I was charged twice, please refund one payment",
        "I want a refund\nno wait, they work now",
        "> I want a refund\nThanks, all sorted",
        "Please refund the shipping fee",
        "Where is the reset button?",
        "我不想退款，只想修好",
        "退款多久能到账",
        "我要退款。算了，已经好了",
        "重复扣款了，请退款",
    ],
)
def test_what_only_mentions_a_refund_asks_for_nothing(text):
    assert request_in(text) is None
