"""What each button and box on the ticket page comes to."""

import pytest

from deskhand.contracts.enums import Stage
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets.action_consistency import Disagreement
from deskhand_review.reviewer.decision_form import DecisionForm
from tests import builders


def waiting(text="See tracking.\r\nBye", action=None):
    wrote = builders.wrote()
    ticket = TicketState.initial(builders.envelope(wrote), wrote, builders.TRACEPARENT)
    ticket.stage = Stage.NEEDS_HUMAN
    ticket.context.draft = builders.drafted(action=action).draft.model_copy(update={"text": text})
    return ticket


def sent(ticket, **changes):
    return DecisionForm(**DecisionForm.untouched(ticket).model_dump() | changes)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"decision": "approve"}),
        ({"reply": "See tracking.\r\nBye\r\n"}, {"decision": "approve"}),
        ({"reply": "Other"}, {"decision": "edit", "minor": False}),
        ({"reply": "Other", "minor": True}, {"minor": True}),
        ({"corrects": True, "intent": "late"}, {"minor": True, "intent": "late"}),
        ({"corrects": True, "intent": ""}, {"intent": None}),
        ({"reply": "B", "article": "b", "minor": True}, {"minor": False, "articles": ("b",)}),
        ({"action": "ask", "question": "Which?"}, {"decision": "ask", "reply": "Which?"}),
    ],
)
def test_the_decision_is_what_is_in_the_form(changes, expected):
    decision = sent(waiting(), **changes).decision(waiting()).model_dump(exclude_unset=True)
    assert expected.items() <= decision.items()
    assert ("intent" in decision) == ("intent" in expected)


@pytest.mark.parametrize("changes", [{"reply": " "}, {"action": "ask"}, {"round": 7}])
def test_nothing_empty_or_out_of_date_is_sent(changes):
    with pytest.raises(Conflict):
        sent(waiting(), **changes).decision(waiting())


@pytest.mark.parametrize("button", ["send", "act"])
def test_an_action_that_was_made_by_hand_is_not_made_again_by_any_button(button):
    ticket = waiting(action=builders.refund(builders.order()))
    assert sent(ticket, by_hand=True, action=button).decision(ticket).action == "by_hand"


@pytest.mark.parametrize("button", ["ask", "close"])
def test_an_action_that_was_made_by_hand_is_never_dropped_silently(button):
    ticket = waiting(action=builders.refund(builders.order()))
    with pytest.raises(Conflict, match="only with a reply"):
        sent(ticket, by_hand=True, action=button, question="Did it arrive?").decision(ticket)


@pytest.mark.parametrize(
    ("button", "reply"),
    [
        ("act", "We'll refund half, as only one bud is dead."),
        ("act", "We will refund you 20."),
        ("act", "给您退二十块。"),
        ("act", "Sorry, we can't refund this order."),
        ("act", "We'll send you a new pair instead."),
        ("send", "I've sent the $49 back to your card."),
        ("send", "Refund done!"),
        ("send", "No problem, your money is coming."),
        ("send", "A new pair is on its way to you."),
        ("send", "退款将在3个工作日内到账。"),
    ],
)
def test_a_text_that_suggests_another_outcome_needs_a_second_look(button, reply):
    ticket = waiting(action=builders.refund(builders.order()))
    with pytest.raises(Disagreement):
        sent(ticket, action=button, reply=reply).decision(ticket)
    assert sent(ticket, action=button, reply=reply, checked=True).decision(ticket).checked


@pytest.mark.parametrize(
    ("button", "reply"),
    [
        ("act", "Sorry they didn't work. Your refund of $79 takes 3-5 business days."),
        ("act", "很抱歉，退款 79 元将在3个工作日内到账。"),
        ("send", "Sorry, we cannot refund this. Please try a reset."),
    ],
)
def test_a_text_that_agrees_is_sent_at_once(button, reply):
    ticket = waiting(action=builders.refund(builders.order()))
    assert sent(ticket, action=button, reply=reply).decision(ticket).reply == reply


def test_text_that_was_written_for_another_action_is_not_put_back_in_the_box():
    typed = sent(waiting(action=builders.refund(builders.order())), reply="It is on its way.")
    assert typed.carried_to(DecisionForm.untouched(waiting("Newer"))).reply == "Newer"


def test_a_new_draft_replaces_an_untouched_one_and_never_an_edit():
    fresh = DecisionForm.untouched(waiting("Newer"))
    assert sent(waiting()).carried_to(fresh).reply == "Newer"
    assert sent(waiting(), reply="Mine").carried_to(fresh).reply == "Mine"
