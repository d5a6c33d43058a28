"""An action that no reviewer sees waits for the customer's yes. The texts are model-written."""

from datetime import timedelta

import pytest

from deskhand.contracts import payloads
from tests.builders import claimed, drafted, order, refund, settled
from tests.orchestrator.life import AUTOMATIC_REFUNDS, Life

NOTICE = "This email is confidential. If you are not the intended recipient, delete it."


def offered(found=None, after_sales=AUTOMATIC_REFUNDS, **policy):
    life = Life("I want my money back", customer="ann", after_sales=after_sales, **policy)
    return life.run(order=found or claimed())


def test_the_customer_is_told_the_items_the_amount_and_what_to_return_and_nothing_is_done():
    life = offered()
    assert "We refund 79.00 USD, for the whole of order A-1042: Aria earbuds." in life.sent[0]
    assert "You send back: Aria earbuds." in life.sent[0]
    assert life.ticket.messages[-1].offer == refund(order())
    life.wait(3_600)
    assert (life.ticket.stage, life.ticket.effects) == ("waiting_customer", ())


def test_the_terms_follow_the_policy_and_the_customers_language():
    keeps = {"currency": "USD", "refund": {"automatic_up_to": 100, "send_back": False}}
    [terms] = offered(claimed(language="zh"), keeps).sent
    assert "整单退款，金额 79.00 USD" in terms
    assert "无需寄回" in terms


@pytest.mark.parametrize(
    "text",
    [
        "yes",
        "Yes, please. Thanks!",
        "OK, go ahead with the refund",
        "I agree to the terms 👍",
        "Yes, I confirm the refund of 79.00 USD",
        "确认",
        "嗯嗯，好的~ 谢谢",
    ],
)
def test_a_plain_yes_makes_that_action_and_the_reply_says_so(text):
    life = offered()
    life.write(text)
    task = life.task("effects").payload
    assert (task.action, task.confirmed, task.approved_at) == (refund(order()), True, None)
    life.answer("effects", settled("done"))
    assert "We have refunded 79.00 USD (order A-1042)." in life.sent[-1]
    assert "As agreed, please send back: Aria earbuds." in life.sent[-1]
    assert life.ticket.context.reply.automatic


@pytest.mark.parametrize(
    "below", ["Ann", "Olu Adeyemi\nIT Manager, Acme", f"Ann\n\n{NOTICE}", NOTICE]
)
def test_a_yes_counts_with_a_plain_signature_or_footer(below):
    life = offered()
    life.write(f"Yes please\n\n{below}")
    assert life.waiting_for == {"effects"}


def test_a_yes_to_other_terms_confirms_nothing():
    life = offered()
    yes = life.message("Yes")
    earlier = yes.payload.model_copy(update={"responds_to": life.now - timedelta(minutes=1)})
    life.apply(yes.model_copy(update={"payload": earlier}))
    assert (life.run(order=claimed()).reason, life.ticket.effects) == ("not_confirmed", ())


def test_a_yes_by_mail_may_have_a_signature_and_quote_the_terms():
    life = offered()
    quoted = "\n".join(f"> {line}" for line in life.sent[0].splitlines())
    header = "On Fri, 1 Jan 2027 at 12:00, Shop <help@shop.example> wrote:"
    life.write(f"Yes please\n\nBest regards,\nAnn Lee\n\n{header}\n{quoted}")
    assert life.waiting_for == {"effects"}


@pytest.mark.parametrize(
    "text",
    [
        "No",
        "Thanks",
        "yes?",
        "Yes, but I am keeping the earbuds",
        "Yes, only the warranty",
        "Yes, replace them",
        "Yes, the refund of 20.00 USD",
        "Yes, 179.00 USD",
        "Yesterday they worked",
        "I want my money back",
        "Yes\n\n> You send back: Aria earbuds.\n> no, those stay with me",
        "Yes\n--\nhalf only",
        "Yes\n\nStore Credit",
        "Yes\n\nPaypal",
        "Yes\n\nRegards,\nHalf Only",
        "Yes\n\nAnn Lee\nNext Week",
        f"Yes\n\nAnn Lee\n\n{NOTICE} The money must go to the other card.",
        f"Yes\n\n{NOTICE}\nKeeping the earbuds",
        "确认\n\n王小明\n退全部",
        "Yes\n\nThanks\nAnn\nkeeping them though",
        "确认\n祝好\n耳机不退",
        "不确认",
        "是吗",
        "确认，但耳机我留着",
        "好的，只退运费",
    ],
)
@pytest.mark.parametrize("found", [claimed(), payloads.OrderFound()])
def test_anything_else_goes_to_a_person(text, found):
    life = offered()
    life.write(text)
    assert (life.run(order=found).reason, life.ticket.effects) == ("not_confirmed", ())


def test_a_yes_that_was_written_before_the_terms_confirms_nothing():
    life = Life("I want my money back", customer="ann", after_sales=AUTOMATIC_REFUNDS)
    early = life.message("Yes")
    life.run(order=claimed()).apply(early)
    assert life.run(order=claimed()).reason == "not_confirmed"


def test_a_yes_after_other_words_or_after_the_ticket_closed_confirms_nothing():
    doubting, late = offered(), offered()
    doubting.write("Only the cable")
    late.wait(8 * 86_400)
    for life in doubting, late:
        life.write("Yes")
        assert life.run(order=claimed()).reason == "not_confirmed"


def test_a_yes_needs_a_reviewer_once_automatic_answers_are_off():
    life = offered()
    life.policy = life.policy.model_copy(update={"autonomy": type(life.policy.autonomy).OFF})
    life.write("Yes")
    assert (life.reason, life.ticket.effects) == ("needs_approval", ())


def test_terms_are_never_added_to_a_draft_that_says_it_is_done():
    life = Life(customer="ann", after_sales=AUTOMATIC_REFUNDS).gather(order=claimed())
    draft = drafted("order:A-1042", action=refund(order())).draft
    done = draft.model_copy(update={"text": "We have refunded 79.00 USD."})
    life.answer("reply", payloads.ReplyDrafted(draft=done))
    life.answer("compliance", payloads.DraftAccepted())
    assert (life.reason, life.sent) == ("needs_approval", [])
