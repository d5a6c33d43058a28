from datetime import timedelta

import pytest

from deskhand.contracts import payloads
from deskhand_orchestrator.machine.compaction import MAX_MESSAGES
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from deskhand_orchestrator.machine.review_events import lesson
from tests.builders import candidate, claimed, classified, settled
from tests.orchestrator.life import AUTOMATIC_REFUNDS, Life

INVOICE = {"intent": classified("invoice"), "article": candidate("invoices")}
AUTOMATIC = {"after_sales": AUTOMATIC_REFUNDS, "conversation": {}}


def inquiry(life):
    return life.task("intent").payload.inquiry.text


def refunding():
    life = Life("Refund it", customer="ann", **AUTOMATIC).run(order=claimed())
    life.write("Yes")
    return life


def complaints(life):
    return [
        s.verdict for s in life.all_published(payloads.DraftScored) if s.verdict.complaint_about
    ]


def test_each_fragment_begins_the_pause_anew_and_no_agent_works_before_it_ends():
    life = Life("Cancel my order", settle=3, budget=60)
    life.wait(2)
    life.write("no wait", settle=60)
    life.apply(DeadlineTick(lost_before=life.now + timedelta(seconds=1)))
    assert life.wait(59) == life.published == []
    life.next_deadline()
    assert inquiry(life) == "Cancel my order\nno wait"
    assert len(life.run().sent) == 1


def test_an_unreviewed_action_waits_so_that_it_can_be_taken_back():
    meant, regretted = refunding(), refunding()
    assert (round(meant.next_deadline()), meant.waiting_for) == (5, {"effects"})
    regretted.wait(4)
    regretted.write("no wait, just change the address")
    regretted.run().wait(60)
    assert (regretted.all_published(payloads.PerformAction), len(regretted.sent)) == ([], 1)


def test_after_an_outage_the_pause_is_made_once_more():
    life = refunding()
    assert life.wait(60) == []
    life.wait(60)
    assert life.waiting_for == {"effects"}


def test_the_kill_switch_stops_an_action_in_its_pause():
    life = refunding()
    life.policy = life.policy.model_copy(update={"autonomy": type(life.policy.autonomy).OFF})
    life.next_deadline()
    assert life.reason == "needs_approval"


@pytest.mark.parametrize("rest", ["\n祝好\n作罢", "\n> Or a new pair?", " " + "a" * 9_000])
def test_no_money_goes_out_alone_if_agents_have_not_read_every_word(rest):
    life = Life(f"Refund it{rest}", customer="ann", **AUTOMATIC).run(order=claimed())
    assert life.reason == "needs_approval"


@pytest.mark.parametrize("evidence", [{}, {"article": None}, INVOICE])
def test_a_complaint_goes_to_a_person_whatever_the_agents_find(evidence):
    life = Life().run()
    life.write("That did not help")
    assert (life.run(**evidence).reason, life.ticket.verdict_of_customer) == ("did_not_help", False)
    life.apply(life.decision())
    assert life.ticket.verdict_of_customer is None
    assert len(life.all_published(payloads.DraftScored)) == len(complaints(life)) == 1


def test_there_is_nothing_to_complain_of_before_an_answer():
    life = Life("My printer is offline")
    life.write("Still broken after a restart")
    assert (life.run().ticket.status, life.ticket.verdict_of_customer) == ("resolved", None)


def test_feedback_counts_once_against_an_automatic_answer_and_never_for_it():
    life = Life().run()
    for helpful in True, False, True, False:
        life.apply(life.rate(helpful))
        assert (life.ticket.verdict_of_customer, life.ticket.status) == (helpful, "resolved")
    [scored] = life.all_published(payloads.DraftScored)
    assert (scored.verdict.right, scored.verdict.method) == (False, None)


def test_a_complaint_about_a_persons_answer_bears_on_its_lesson_and_on_no_proof():
    life = Life(autonomy="off").run()
    taught = lesson(life.ticket, (approval := life.approval()).payload)
    life.apply(approval)
    life.write("Still broken")
    assert (life.ticket.basis.lesson, complaints(life)) == (taught.id, [])


def test_only_the_agents_that_look_things_up_learn_who_the_customer_is():
    tasks = [message for message in Life(customer="ann").run().published if message.reply_by]
    told = {task.receivers[0] for task in tasks if task.payload.inquiry.customer_id}
    assert told == {"knowledge", "history", "orders"}


def test_thanks_confirm_and_need_no_work():
    life = Life().run()
    assert [message.payload.kind for message in life.write("Thanks, that worked")] == [
        "ticket_noted"
    ]
    assert (life.ticket.status, life.ticket.verdict_of_customer) == ("resolved", True)
    assert life.ticket.context.reply is None
    life.write("Oh no, still broken")
    assert (inquiry(life), life.ticket.verdict_of_customer) == (
        "Oh no, still broken\nWhere is my parcel?",
        False,
    )


@pytest.mark.parametrize(
    ("answer", "response", "status", "verdict"),
    [
        ("It is on its way.", "ok thanks", "resolved", True),
        ("It is on its way.", "OK", "resolved", None),
        ("I can refund it if you like.", "ok thanks", "processing", None),
        ("需要给您退款吗", "好的", "processing", None),
        ("Restart it. Does that help?", "That worked", "resolved", True),
    ],
)
def test_thanks_for_an_offer_are_a_yes_and_go_to_the_person(answer, response, status, verdict):
    life = Life().run(article=None)
    life.apply(life.decision(answer))
    life.write(response)
    assert (life.ticket.status, life.ticket.verdict_of_customer) == (status, verdict)


def test_an_autoresponder_disturbs_neither_the_work_nor_the_review():
    life = Life(autonomy="off")
    life.write("Back on Monday", automatic=True)
    approval = life.run().approval()
    for _ in range(2 * MAX_MESSAGES):
        life.write("Back on Monday", automatic=True)
    assert life.task("reply").payload.inquiry.text == "Where is my parcel?"
    life.apply(approval)
    assert (life.ticket.status, len(life.ticket.messages)) == ("resolved", MAX_MESSAGES + 1)


@pytest.mark.parametrize("answer", ["Hello, a person here.", None])
def test_once_a_person_has_dealt_with_it_a_new_question_is_answered_by_itself(answer):
    life = Life("I want to talk to a human").run()
    assert (life.reason, life.sent) == ("asked_for_person", [])
    life.apply(life.decision(answer))
    life.write("How do I get an invoice?")
    assert inquiry(life) == "How do I get an invoice?"
    assert life.run(**INVOICE).ticket.context.reply.automatic


def test_a_reviewer_who_asks_gets_the_answer_with_a_draft_for_the_whole_exchange():
    life = Life().run(article=None)
    question = life.decision("Which parcel?", decision="ask")
    assert lesson(life.ticket, question.payload) is None
    life.apply(question)
    assert (life.ticket.stage, life.ticket.in_review_since) == ("waiting_customer", None)
    life.write("How do I find the number?")
    assert inquiry(life) == "Where is my parcel?\nHow do I find the number?"
    assert life.run().reason == "already_in_review"


@pytest.mark.parametrize("autonomy", ["threshold", "off"])
def test_a_person_who_takes_over_while_the_draft_is_written_is_not_talked_over(autonomy):
    life = Life(autonomy=autonomy).gather()
    life.apply(life.take_over())
    life.draft().write("Hello?")
    assert (life.reason, life.ticket.context.draft, life.sent) == ("taken_over", None, [])
    assert life.waiting_for == set()


def test_taking_over_ends_the_review():
    life = Life(autonomy="off").run()
    approval = life.approval()
    life.apply(life.take_over())
    life.apply(approval)
    assert (len(life.all_published(payloads.ReviewEnded)), life.sent) == (1, [])


@pytest.mark.parametrize(
    ("state", "reason"),
    [("refused", "taken_over"), ("done", "action_overtaken"), ("unknown", "action_unknown")],
)
def test_taking_over_withdraws_an_action_and_tells_a_reviewer_if_too_late(state, reason):
    life = refunding()
    life.next_deadline()
    life.apply(life.take_over())
    assert life.task("effects").payload.mandate == "withdraw"
    life.answer("effects", settled(state))
    assert life.reason == reason
    life.apply(life.decision())
    assert (life.ticket.status, life.ticket.answers) == ("closed", [])


def test_a_long_conversation_keeps_its_facts_in_a_state_that_stays_small():
    life = Life(customer="ann").run(order=claimed(granted=False, action=None), article=None)
    life.write("How do I get an invoice?")
    life.run(**INVOICE)
    for _ in range(100):
        life.write("Thanks" + "!" * 150)
    assert len(life.ticket.to_json()) < 20_000
    assert life.ticket.earlier.answer
    life.write("And for March?")
    assert inquiry(life) == "And for March?\nHow do I get an invoice?"
    life.run(article=INVOICE["article"], intent=classified("other"))
    assert (life.task("orders").payload.discussed, life.reason) == ("A-1042", "already_answered")


@pytest.mark.parametrize(("count", "length"), [(MAX_MESSAGES, 1), (3, 20_000)])
def test_more_than_agents_can_be_shown_goes_to_a_person(count, length):
    life = Life()
    for _ in range(count):
        life.write("a" * length)
    assert life.run().reason == "over_budget"


@pytest.mark.parametrize(
    ("text", "evidence", "counts"),
    [
        ("Useless.", {}, True),
        ("This made it worse", {"article": None}, True),
        ("你们的回复是错的", {}, True),
        ("Can I talk to a human?", {}, True),
        ("And on Sundays?", {}, False),
        ("Cheers mate, you are a legend", {}, False),
        ("I also lost my invoice", INVOICE, False),
    ],
)
def test_a_remark_on_an_answer_that_did_not_settle_it_is_a_complaint(text, evidence, counts):
    life = Life().run()
    life.write(text)
    assert len(complaints(life.run(**evidence))) == counts
