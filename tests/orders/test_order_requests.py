"""The texts are model-written."""

import pytest

from deskhand_orders.order_requests import request_in


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("The earbuds I bought last week won't pair. I want my money back.", "refund"),
        ("My earbuds will not pair and I want a refund", "refund"),
        ("They don't work, please refund order A-1042", "refund"),
        ("The earbuds arrived broken. I want a refund.", "refund"),
        ("REFUND ME", "refund"),
        ("Refund request\nI reset them twice, so I'd like a full refund. Thank you", "refund"),
        ("They are dead. Please send a replacement.", "replacement"),
        ("Please give me a voucher", "coupon"),
        ("Where is my order?", "status"),
        ("what is the status of order A-1042", "status"),
        ("上周买的耳机连不上手机，我要退款", "refund"),
        ("耳机重启了两次还是连不上，请帮我退款，谢谢", "refund"),
        ("耳机坏了，给我换货", "replacement"),
        ("我的订单到哪了", "status"),
    ],
)
def test_a_plain_request_is_understood(text, wish):
    assert request_in(text)[:2] == (wish, True)


@pytest.mark.parametrize(
    "text",
    [
        "Can I get a refund?",
        "Please don't, whatever happens, refund the earbuds.",
        "All fine now.\n-----Original Message-----\nI want a refund.",
        "If this cannot be fixed I want my money back",
        "I want a refund or a replacement",
        "I want to return my earbuds",
        "Fix them by Friday. Failing that, I want a refund.",
        "I want a refund. Actually I shall think about it.",
        "I don't want a refund, just send a replacement",
        "The earbuds do not work I want a refund",
        "My earbuds never arrived. I want a refund.",
        "I returned the earbuds last week. I want my refund.",
        "耳机没收到，请给我退款",
        "耳机再连不上，我就要退款了",
        "耳机质量特别差请退款",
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
        "I didn't request a refund for my earbuds.",
        "我没有要求退款，只想把耳机修好",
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


@pytest.mark.parametrize(
    "text",
    [
        "Please cancel my refund request",
        "Please withdraw the request for a refund",
        "I would like to call off the refund",
        "I want the refund for order A-1042 stopped",
        "I want my refund to be cancelled",
        "Could you put my replacement on hold?",
        "Please do not issue a refund",
        "Please don't send me a replacement",
        "I need an update on my refund",
        "Refund request\nScrap the refund, they are fine",
        "I'd like to buy a replacement cable",
        "请取消我的退款申请",
        "请帮我撤回退款",
        "麻烦把退款申请撤销掉",
        "退款请帮我暂停",
        "我不是要你们退款",
        "我想查一下退款",
    ],
)
def test_a_request_about_a_remedy_is_no_request_for_it(text):
    assert request_in(text)[:2] == ("status", False)


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("Could you please process the refund for order A-1042?", "refund"),
        ("I would like to ask for a prompt refund because they broke", "refund"),
        ("Cancel my order and refund me", "refund"),
        ("The earbuds do not work I want a refund", "refund"),
        ("Money back please!", "refund"),
        ("Can I get my money back for these?", "refund"),
        ("I want to return my earbuds", "refund"),
        ("I don't want a refund, just send a replacement", "replacement"),
        ("I want them replaced", "replacement"),
        ("请问可以退款吗", "refund"),
        ("耳机坏了要退货退款", "refund"),
        ("麻烦把这副耳机退了吧", "refund"),
        ("我要退款\n算了，给我换一个吧", "replacement"),
        ("能不能给我换一副新的", "replacement"),
    ],
)
def test_a_request_in_any_usual_form_is_a_wish_for_the_action(text, wish):
    assert request_in(text).wish == wish


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ("Please cancel that", False),
        ("I've decided to keep them", False),
        ("Ignore my last message", False),
        ("No", False),
        ("我还是留着用吧", False),
        ("先别处理", False),
        ("Actually send me a replacement instead", False),
        ("Can I get a new pair instead?", False),
        ("I'd rather have a new pair", False),
        ("Any news?", True),
        ("They keep cutting out", True),
        ("I don't want to keep them", True),
        ("有消息吗", True),
    ],
)
def test_words_that_may_take_a_request_back_drop_its_action(later, stands):
    assert (request_in(f"I want my money back\n{later}").wish == "refund") == stands
