"""A reviewer's reply and what is done never disagree. The texts are model-written."""

import pytest

from deskhand.contracts import payloads
from deskhand.contracts.facts import Handoff
from deskhand.contracts.refusal import Conflict
from deskhand.features.tickets.decisions import interpret
from deskhand.features.tickets.requests import Approve, Ask, Edit
from deskhand.language.privacy.placeholders import PlaceholderKind
from tests.builders import candidate, claimed, order, refund, settled
from tests.orchestrator.life import Life

REPLACEMENT = refund(order()).model_copy(update={"kind": type(refund(order()).kind).REPLACEMENT})
STATEMENT = "We have refunded 79.00 USD (order A-1042)."


def proposing():
    return Life("Refund it", customer="ann").run(order=claimed())


def edit(life, reply, **fields):
    decided = interpret(life.ticket, Edit(decision="edit", reply=reply, **fields))
    life.apply(life.from_a_person(decided))


@pytest.mark.parametrize(
    ("reply", "sent"),
    [
        ("Sorry!", f"Sorry!\n\n{STATEMENT}"),
        ("You get $79 back in 5 days.", f"You get $79 back in 5 days.\n\n{STATEMENT}"),
        ("We have refunded 79.00 USD.", "We have refunded 79.00 USD."),
        (
            "Sorry!\n\nIf you need more help, just reply to this message.",
            f"Sorry!\n\n{STATEMENT}\n\nIf you need more help, just reply to this message.",
        ),
    ],
)
def test_whatever_the_reviewer_writes_the_reply_says_once_what_was_done(reply, sent):
    life = proposing()
    edit(life, reply, action=True)
    life.answer("effects", settled("done"))
    assert life.sent == [sent]


@pytest.mark.parametrize(
    "reply",
    [
        "We have refunded 20.00 USD.",
        "Your refund comes to 20.00.",
        "You will get $20 back.",
        "That is 20 dollars for you.",
        "We return EUR 7,90 of the 79.00 USD.",
        "我们为您退２０元。",
    ],
)
def test_a_reply_may_not_name_another_sum_than_is_paid(reply):
    with pytest.raises(Conflict, match="another sum"):
        edit(proposing(), reply, action=True)


def test_an_items_name_is_no_sum_and_no_report():
    life = Life(customer="ann").run(order=claimed(order(item="$50 gift voucher")))
    edit(life, "Sorry! Your order ($50 gift voucher) was delivered late.", action=True)
    assert life.ticket.stage == "acting"


def test_an_action_made_by_hand_is_told_without_an_amount_and_only_recorded():
    life = proposing()
    edit(life, "You get $20 back.", action="by_hand")
    assert life.task("effects").payload.mandate == "record"
    by_hand = settled("done").effect.model_copy(update={"detail": "by hand"})
    life.answer("effects", payloads.ActionSettled(effect=by_hand))
    assert life.sent == ["You get $20 back.\n\nWe have refunded you (order A-1042)."]


@pytest.mark.parametrize("reply", ["We have refunded you.", "退款已经办理完成。"])
@pytest.mark.parametrize("instead", [None, claimed(wish="replacement", action=REPLACEMENT)])
def test_a_refund_that_the_customer_no_longer_wants_is_not_announced(reply, instead):
    life = proposing()
    life.write("Not that after all")
    life.run(order=instead)
    with pytest.raises(Conflict, match="would not be"):
        edit(life, reply, action=bool(instead))


def test_a_refund_from_an_earlier_turn_can_still_be_recorded_as_made_by_hand():
    life = proposing()
    life.write("Any news?")
    edit(life.run(), "We have refunded you.", action="by_hand")
    task = life.task("effects").payload
    assert (task.action, task.mandate) == (refund(order()), "record")


def test_a_question_may_not_announce_a_refund_either():
    with pytest.raises(Conflict, match="would not be"):
        interpret(proposing().ticket, Ask(decision="ask", reply="We have refunded it. Got it?"))


@pytest.mark.parametrize("reply", ["I've cancelled your refund request.", "已为您取消退款申请。"])
def test_a_reply_that_denies_the_action_needs_none(reply):
    life = proposing()
    edit(life, reply, action=False)
    assert life.sent == [reply]


@pytest.mark.parametrize(
    ("reply", "minor"),
    [
        ("All refunded, sorry about that.", False),
        ("亲，给您退了哦", False),
        ("We'll refund half.", True),
        ("抱歉，这个订单不能退款。", True),
    ],
)
def test_a_text_that_only_suggests_another_outcome_is_refused_too(reply, minor):
    with pytest.raises(Conflict, match="checked"):
        edit(proposing(), reply, minor=minor)


def test_a_reviewer_can_insist_on_a_true_text():
    life = proposing()
    edit(life, "Return shipping is free. It normally costs $5.99.", action=True, checked=True)
    assert life.ticket.stage == "acting"


def test_an_action_from_an_earlier_turn_is_made_only_by_one_who_has_read_the_new_message():
    life = proposing()
    life.write("Here is the photo")
    life.run()
    for fields, cause in ({"action": True}, "no action"), ({"action": "earlier"}, "round"):
        with pytest.raises(Conflict, match=cause):
            edit(life, "Thanks.", **fields)
    edit(life, "Thanks.", action="earlier", round=life.ticket.round)
    task = life.task("effects").payload
    assert (task.action, task.mandate) == (refund(order()), "perform")


def test_an_action_that_a_new_message_overtook_is_told_with_the_next_reply():
    life = proposing()
    life.apply(life.approval())
    life.write("Hello?")
    life.answer("effects", settled("done"))
    edit(life, "Here I am.")
    assert life.sent == [f"Here I am.\n\n{STATEMENT}"]


@pytest.mark.parametrize("body", ["Where is my parcel?", "I want to talk to a human"])
def test_a_rejected_draft_cannot_be_approved(body):
    life = Life(body).gather()
    while "reply" in life.waiting_for:
        life.draft().answer("compliance", payloads.DraftRejected(reasons=("It has a password.",)))
    assert (life.ticket.stage, life.ticket.context.draft) == ("needs_human", None)
    assert "It has a password." in life.ticket.context.handoff.detail
    with pytest.raises(Conflict, match="no draft"):
        interpret(life.ticket, Approve(decision="approve"))


def test_nor_can_one_that_an_earlier_version_left_in_the_ticket():
    life = Life(autonomy="off").run()
    life.ticket.context.handoff = Handoff(reason="draft_rejected", detail="It has a password.")
    with pytest.raises(Conflict, match="no draft"):
        interpret(life.ticket, Approve(decision="approve"))


def test_a_text_with_a_placeholder_is_not_sent():
    life, text = Life(autonomy="off").run(), f"Use {PlaceholderKind.LINK.placeholder('en')}."
    life.ticket.context.draft = life.ticket.context.draft.model_copy(update={"text": text})
    for request in Approve(decision="approve"), Edit(decision="edit", reply=f"Hi! {text}"):
        with pytest.raises(Conflict, match="placeholder"):
            interpret(life.ticket, request)


def test_another_customers_text_is_named_whatever_else_the_hand_off_says():
    past = candidate("t-1", source="history")
    life = Life("I want to talk to a human").run(article=None, past=past, language="zh")
    assert life.reason == "asked_for_person"
    assert "another customer's ticket" in life.ticket.context.handoff.detail


def test_a_stated_time_of_zero_is_known_and_an_absent_one_is_not():
    ticket = Life(autonomy="off").run().ticket
    stated, absent = Approve(decision="approve", seconds=0), Approve(decision="approve")
    assert (interpret(ticket, stated).seconds > 0, interpret(ticket, absent).seconds) == (True, 0)
