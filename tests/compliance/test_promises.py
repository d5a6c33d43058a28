import pytest

from deskhand.language.promises import promise, says_done


@pytest.mark.parametrize(
    "text",
    [
        "I have refunded your order.",
        "Good news, we've just shipped it.",
        "Your refund of $59.00 has been issued.",
        "Order A-17 has been refunded.",
        "Your password was reset.",
        "Your replacement is on its way.",
        "You've been refunded in full.",
        "Refund issued.",
        "已为您办理退款。",
        "您的订单已取消。",
        "我们帮您重置密码了。",
        "退款成功。",
    ],
)
def test_a_report_that_something_was_done(text):
    assert says_done(text)


@pytest.mark.parametrize(
    "text",
    [
        "Once your refund has been approved, it takes five days.",
        "If the order has already shipped, choose Redirect Parcel.",
        "Your order has not been refunded.",
        "Refunds are sent to your card.",
        "Your order was cancelled?",
        "We can refund it.",
        "已发货的订单请申请转寄。",
        "如果订单已取消，请重新下单。",
        "付款成功后即可查看。",
    ],
)
def test_conditions_questions_and_policies_report_nothing(text):
    assert says_done(text) is None


def test_promises():
    assert promise("We'll call you back.") == "We'll"
    assert promise("可以免费维修") == "免费"
    assert promise("Feel free to read https://shop.example/refunds.") is None
