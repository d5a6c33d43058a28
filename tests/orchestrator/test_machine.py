import pytest

from deskhand.contracts import payloads
from deskhand.contracts.facts import Embedding
from deskhand.infra.settings import Policy
from tests.builders import NOON, candidate, classified, drafted, found, wrote
from tests.orchestrator.life import ARTICLE, Life

BROKEN = payloads.Failed(code="agent_error", detail="KeyError")


def test_a_ticket_moves_through_the_plan_with_both_searches_at_once():
    life = Life()
    assert (life.ticket.stage, life.waiting_for) == ("received", {"intent"})
    life.answer("intent", classified())
    assert (life.ticket.stage, life.waiting_for) == ("intent_classified", {"knowledge", "history"})
    life.answer("history", found(payloads.SimilarFound, None))
    life.answer("knowledge", found(payloads.ArticlesFound, ARTICLE))
    assert (life.ticket.stage, life.waiting_for) == ("evidence_gathered", {"reply"})
    life.answer("reply", drafted())
    assert (life.ticket.stage, life.waiting_for) == ("plan_generated", {"compliance"})
    life.answer("compliance", payloads.DraftAccepted())
    assert (life.ticket.status, life.ticket.stage) == ("resolved", "completed")
    assert life.ticket.context.reply.automatic


def test_the_vector_is_passed_on_to_the_searches_and_not_kept():
    life, vector = Life(), Embedding(model="the-model", vector=b"12")
    tasks = life.answer("intent", classified().model_copy(update={"embedding": vector}))
    assert [task.payload.embedding for task in tasks] == [vector, vector]
    assert "the-model" not in life.ticket.to_json()


def test_the_writer_sees_only_the_winner_and_the_choice_is_on_record():
    life = Life().gather(past=candidate("old", 0.5, source="history", text="Wait a week."))
    record = next(m.payload for m in life.published if isinstance(m.payload, payloads.Arbitrated))
    assert life.task("reply").payload.evidence == ARTICLE
    assert [score.id for score in record.arbitration.scores] == ["tracking", "old"]


RIVAL = candidate("old", 0.95, source="history", text="Wait a week.")


@pytest.mark.parametrize(
    ("situation", "reason", "has_draft"),
    [
        ({"article": None}, "no_evidence", False),
        ({"article": None, "past": candidate("old", 0.3, source="history")}, "no_evidence", False),
        ({"article": candidate(confidence=0.5)}, "low_confidence", True),
        ({"article": candidate(confidence=0.75), "past": RIVAL}, "close_conflict", True),
        ({"article": None, "past": RIVAL}, "past_ticket_text", True),
        ({"intent": classified(None, 0.8)}, "unknown_intent", True),
        ({"intent": classified(language="pt")}, "wrong_language", True),
        ({"language": None}, "wrong_language", True),
    ],
)
def test_a_doubtful_ticket_goes_to_a_person_with_the_reason(situation, reason, has_draft):
    life = Life().run(**situation)
    assert (life.ticket.stage, life.reason, life.waiting_for) == ("needs_human", reason, {"review"})
    assert (life.ticket.context.draft is not None, life.ticket.context.reply) == (has_draft, None)


def test_by_default_even_a_sure_draft_waits_for_a_person():
    assert Life(autonomy=Policy().autonomy).run().reason == "not_proved"


def test_having_no_labelled_tickets_does_not_stop_an_answer():
    assert Life().run(intent=classified(None, 0)).ticket.stage == "completed"


def test_a_duplicate_changes_nothing():
    life = Life()
    answer = life.task("intent").answer(classified(), sender="intent", now=NOON)
    life.apply(answer)
    before = life.ticket
    assert life.apply(answer) == life.apply(life.first) == []
    assert life.ticket == before


def test_only_the_agent_that_was_asked_can_answer():
    life = Life()
    assert life.apply(life.task("intent").answer(classified(), sender="reply", now=NOON)) == []


def test_review_is_asked_until_it_accepts():
    life = Life().run(article=None)
    life.answer("review", BROKEN)
    life.wait(31)
    assert life.task("review").payload.attempt == 2
    life.answer("review", payloads.ReviewQueued())
    assert (life.ticket.stage, life.ticket.due_at) == ("needs_human", None)


def test_only_the_first_decision_is_sent():
    life = Life().run(article=None)
    first, second = life.decision("First."), life.decision("Second.")
    life.apply(first)
    life.apply(second)
    assert [message.text for message in life.ticket.messages[1:]] == ["First."]


def test_fragments_get_one_reply_to_both_in_the_order_they_were_written():
    life = Life("no wait, change the address", subject="Order")
    stale = life.task("intent").answer(classified("cancel"), sender="intent", now=NOON)
    life.apply(life.from_a_person(wrote("Cancel my order"), timestamp=NOON.replace(hour=11)))
    assert life.apply(stale) == []
    text = life.task("intent").payload.inquiry.text
    assert text == "Order\nCancel my order\nno wait, change the address"
    assert [m.author for m in life.run().ticket.messages] == ["customer", "customer", "deskhand"]


def test_the_same_answer_is_not_sent_twice_but_a_new_question_is_answered():
    repeated, new = Life().run(), Life().run()
    repeated.write("Any news?")
    new.write("And my invoice?")
    assert repeated.run().reason == "already_answered"
    new.run(intent=classified("invoice"), article=candidate("invoices"))
    assert new.ticket.stage == "completed"


def test_a_short_follow_up_is_read_with_the_question_and_gets_no_translation_of_the_answer():
    life = Life().run()
    life.write("那现在呢")
    assert life.task("intent").payload.inquiry.text == "那现在呢\nWhere is my parcel?"
    assert life.run(article=candidate("tracking-zh")).reason == "already_answered"


def test_the_answer_to_a_reviewers_question_goes_back_to_a_person():
    life = Life().run(intent=classified(None, 0), article=None)
    life.apply(life.decision("What is your address?"))
    life.write("5 High Street")
    assert life.run().reason == "already_in_review"


def test_a_ticket_that_waits_for_a_person_stays_with_them_when_the_customer_adds_to_it():
    life = Life().run(article=None)
    outdated = life.decision()
    life.write("Also, where is my parcel?")
    life.run().apply(outdated)
    assert (life.reason, life.ticket.context.reply) == ("already_in_review", None)


def test_a_ticket_caught_by_a_change_of_plan_goes_to_a_person():
    life = Life()
    life.policy = Policy(
        plan=[
            {"name": "write", "skill": "draft_reply"},
            {"name": "check", "skill": "check_draft", "needs": ["write"]},
        ]
    )
    life.answer("intent", classified())
    assert life.reason == "step_failed"
