import pytest

from deskhand.contracts import payloads
from deskhand.contracts.after_sales import OrderQuestion
from deskhand.contracts.refusal import Conflict
from deskhand.features.tickets.decisions import interpret
from deskhand.features.tickets.requests import Approve
from tests.builders import NOON, candidate, claimed, drafted, order, refund, settled
from tests.orchestrator.life import AUTOMATIC_REFUNDS as LIMIT
from tests.orchestrator.life import Life

WHICH = payloads.OrderFound(
    question=OrderQuestion(text="Which?", options=("A", "B"), language="en")
)


def claiming(found=None, **policy):
    return Life("Refund it", customer="ann", **policy).run(order=found or claimed())


def approved():
    life = claiming()
    life.apply(life.approval())
    return life


def test_money_waits_for_a_person_and_the_reply_for_the_confirmation():
    life = claiming()
    assert life.reason == "needs_approval"
    life.apply(life.approval())
    assert (life.ticket.stage, life.ticket.context.reply) == ("acting", None)
    life.answer("effects", settled("done"))
    assert (life.ticket.status, life.ticket.effects[0].state) == ("resolved", "done")


@pytest.mark.parametrize(
    ("found", "policy", "alone"),
    [
        (claimed(), {}, True),
        (claimed(), {"autonomy": "earned"}, True),
        (claimed(), {"autonomy": "off"}, False),
        (claimed(order(amount="100.01")), {}, False),
        (claimed(order(items=["Earbuds", "Case"])), {}, False),
        (claimed(confidence=0.45), {}, False),
        (claimed(action=None), {}, False),
        (claimed(), {"after_sales": LIMIT | {"currency": "CNY"}}, False),
        (claimed(order(amount="49", currency="KWD")), {}, False),
        (claimed(order(currency="KWD")), {"after_sales": LIMIT | {"currency": None}}, False),
        (claimed(order(currency=None)), {"after_sales": LIMIT | {"currency": None}}, True),
        (claimed(order(items=["Earbuds × 3"])), {}, False),
    ],
)
def test_only_a_sure_claim_within_the_operators_limit_is_offered_alone(found, policy, alone):
    life = claiming(found, **{"after_sales": LIMIT} | policy)
    assert life.ticket.stage == ("waiting_customer" if alone else "needs_human")


def test_a_writer_cannot_slip_in_an_action_of_its_own():
    life = Life(customer="ann", after_sales=LIMIT).gather()
    life.answer("reply", drafted(action=refund(order())))
    life.answer("compliance", payloads.DraftAccepted())
    assert life.reason == "needs_approval"


def test_another_customers_order_never_enters_the_ticket():
    life = Life(customer="bob").gather(order=claimed())
    assert (life.remedies, life.ticket.context.claim) == (["forbidden person"], None)


def test_a_granted_claim_is_written_from_the_order_alone_and_a_refused_one_with_the_article():
    assert claiming().task("reply").payload.evidence.id == "order:A-1042"
    refused = claimed(granted=False, action=None)
    assert claiming(refused).task("reply").payload.evidence.id == "tracking"
    unsure = Life(customer="ann").gather(order=refused, article=candidate(confidence=0.4))
    assert unsure.task("reply").payload.evidence.id == "order:A-1042"


@pytest.mark.parametrize("state", ["refused", "unknown"])
def test_an_action_that_is_not_confirmed_goes_to_a_person_who_can_try_again(state):
    life = approved()
    life.answer("effects", settled(state))
    assert (life.reason, life.ticket.context.reply) == (f"action_{state}", None)
    life.apply(life.approval())
    life.answer("effects", settled("done"))
    assert life.ticket.status == "resolved"
    assert sum(isinstance(m.payload, payloads.DraftScored) for m in life.published) == 1


def test_silence_ends_with_a_person_and_a_late_confirmation_is_kept():
    life = approved()
    first = life.task("effects")
    while not life.ticket.stage.at_rest:
        life.next_deadline()
    assert life.reason == "action_unknown"
    life.apply(first.answer(settled("done"), sender="effects", now=life.now))
    assert (life.ticket.effects[0].state, life.ticket.context.reply) == ("done", None)


def test_a_message_that_overtakes_an_action_waits_for_it_and_goes_to_a_person():
    life = approved()
    life.write("No wait, I will keep them")
    assert life.waiting_for == {"effects"}
    life.answer("effects", settled("done"))
    assert (life.reason, life.ticket.context.draft.action) == ("action_overtaken", None)


def test_an_action_that_is_overtaken_before_it_began_is_withdrawn_and_can_be_approved_again():
    life = approved()
    life.write("Never mind")
    life.next_deadline()
    assert life.task("effects").payload.mandate == "withdraw"
    life.answer("effects", settled("refused"))
    assert (life.reason, life.ticket.context.draft.action) == ("action_refused", refund(order()))


def test_the_warning_of_an_unknown_outcome_outlives_the_next_message():
    life = approved()
    life.answer("effects", settled("unknown"))
    life.write("Any news?")
    assert life.run(order=claimed()).reason == "action_unknown"
    with pytest.raises(Conflict, match="round"):
        interpret(life.ticket, Approve(decision="approve"))
    with pytest.raises(Conflict, match="Read the ticket"):
        interpret(life.ticket, Approve(decision="approve", round=1))
    assert interpret(life.ticket, Approve(decision="approve", round=3)).act == "repeat"


def test_no_money_goes_out_alone_after_an_earlier_answer_or_on_a_guess():
    life = Life(customer="ann", after_sales=LIMIT).run()
    life.write("Got them, thanks!")
    assert life.run(order=claimed()).waiting_for == {"review"}
    guess = claiming(claimed(confidence=0.45), after_sales=LIMIT, min_confidence=0)
    assert guess.reason == "needs_approval"


def test_an_open_question_holds_the_window_open_for_a_week_and_no_longer():
    for days, held in (6, True), (8, False):
        life = Life(customer="ann").gather(order=WHICH)
        life.wait(days * 86_400)
        life.write("The first")
        assert (life.gather().task("orders").payload.asked_at == NOON) == held


def test_the_customer_is_asked_which_order_twice_at_most():
    life = Life("Refund it", customer="ann").gather(order=WHICH)
    assert (life.ticket.stage, life.ticket.context.reply.text) == ("waiting_customer", "Which?")
    life.write("The blue one")
    life.gather(order=WHICH)
    task = life.task("orders").payload
    assert (task.inquiry.text, task.offered) == ("Refund it\nThe blue one", ("A", "B"))
    life.write("Blue")
    assert life.gather(order=WHICH).reason == "unclear_order"


def test_with_autonomy_off_even_the_question_needs_approval():
    life = Life(customer="ann", autonomy="off").gather(order=WHICH)
    assert (life.reason, life.ticket.context.reply) == ("unclear_order", None)
    life.apply(life.approval())
    assert (life.ticket.stage, life.ticket.messages[-1].options) == ("waiting_customer", ("A", "B"))


def test_a_sampled_check_sends_its_finding_to_review_and_leaves_the_ticket_as_it_is():
    life = Life(inspection_share=1).run()
    assert life.task("compliance").payload.inquiry.text == "Where is my parcel?"
    life.answer("compliance", payloads.DraftRejected(reasons=("Wrong link.",)))
    life.next_deadline()
    finding = life.task("review").payload
    assert (finding.reasons, finding.attempt, life.ticket.status) == (
        ("Wrong link.",),
        2,
        "resolved",
    )
