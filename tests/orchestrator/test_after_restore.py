from datetime import timedelta

import pytest

from deskhand.contracts import payloads
from deskhand.contracts.after_sales import OrderQuestion
from deskhand.contracts.ticket import TicketState
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from tests.builders import NOON, TRACEPARENT, claimed, order
from tests.orchestrator.life import Life

RESTORED_AT = NOON + timedelta(seconds=1)
AUTOMATIC = {"after_sales": {"currency": "USD", "refund": {"automatic_up_to": 100}}}


def restored(life, event=None):
    """Apply an event as the orchestrator does on a restored database."""
    life.now, event = max(life.now, RESTORED_AT), event or DeadlineTick()
    return life.apply(event, restored_at=RESTORED_AT)


def in_flight():
    return Life().gather()


def in_review():
    return Life(autonomy="off").run()


def asking():
    question = OrderQuestion(text="Which?", options=("A", "B"), language="en")
    return Life("Refund it", customer="ann").run(order=payloads.OrderFound(question=question))


def acting():
    life = Life("Refund it", customer="ann").run(order=claimed())
    life.apply(life.approval())
    return life


@pytest.mark.parametrize("backed_up", [in_flight, in_review, asking, acting])
def test_an_open_ticket_goes_to_a_person_once_with_a_warning(backed_up):
    life = backed_up()
    sent = life.sent
    published = restored(life)
    assert (life.reason, life.sent) == ("restored", sent)
    assert {message.payload.kind for message in published} == {"review_ticket", "ticket_rested"}
    assert life.ticket.context.handoff.detail.count("may have been answered") == 1
    assert restored(life) == []


def test_an_action_that_was_under_way_is_in_doubt():
    restored(life := acting())
    assert life.ticket.has_unknown_outcome(life.ticket.context.draft.action)


def test_an_approval_in_the_backup_sends_nothing_and_a_new_one_does():
    life = in_review()
    restored(life, life.approval())
    assert (life.reason, life.sent) == ("restored", [])
    restored(life, life.approval())
    assert len(life.sent) == 1


@pytest.mark.parametrize("seconds", [0, 5], ids=["in the backup", "afterwards"])
def test_a_yes_to_an_offer_in_the_backup_makes_no_action(seconds):
    life = Life("Refund it", customer="ann", **AUTOMATIC).run(order=claimed())
    assert life.ticket.stage == "waiting_customer"
    life.now += timedelta(seconds=seconds)
    restored(life, life.message("Yes"))
    if "intent" in life.waiting_for:
        life.run(order=claimed())
    assert (life.reason, life.all_published(payloads.PerformAction)) == ("restored", [])


def test_a_message_that_waited_in_the_backup_is_not_answered_alone():
    new, resolved = Life(), Life().run()
    new.ticket = TicketState.initial(new.first, new.first.payload, TRACEPARENT)
    for life, message in ((new, new.first), (resolved, resolved.message("And my invoice?"))):
        restored(life, message)
        assert (life.reason, life.waiting_for) == ("restored", {"review"})
        assert life.ticket.messages[-1].text == message.payload.body


def test_the_warning_outlasts_a_new_message_but_not_a_decision():
    restored(life := in_review())
    life.now += timedelta(seconds=1)
    restored(life, life.message("Hello? Where is it?"))
    assert life.run().reason == "restored"
    restored(life, life.decision())
    restored(life, life.message("And where is my invoice?"))
    assert life.run().reason != "restored"


@pytest.mark.parametrize(("days_after", "warned"), [(-5, True), (0, True), (2, False)])
def test_a_new_ticket_gets_no_automatic_action_on_an_order_from_before(days_after, warned):
    life = Life("Refund it", customer="ann", **AUTOMATIC)
    life.ticket.restored_at = RESTORED_AT
    life.run(order=claimed(order(age=-days_after)))
    assert life.reason == ("order_before_restore" if warned else None)


def test_a_new_question_is_answered_as_usual():
    life = Life()
    life.ticket.restored_at = RESTORED_AT
    assert life.run().ticket.status == "resolved"
