"""What the state machine does when an agent is slow, dead, wrong or talkative."""

import pytest

from deskhand.contracts import payloads
from deskhand.infra.settings.plan import DEFAULT_PLAN
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from deskhand_orchestrator.policies.routing import Route
from tests.builders import NOON, classified, drafted, found
from tests.orchestrator.life import ARTICLE, Life

BROKEN = payloads.Failed(code="agent_error", detail="KeyError")
DECLINED = payloads.Failed(code="declined", detail="not for me")
TWO = {"intent": Route("intent", ("intent", "spare"))}


def plan(**intent):
    return [DEFAULT_PLAN[0].model_copy(update=intent), *DEFAULT_PLAN[1:]]


def test_an_error_is_retried_after_one_two_and_four_seconds_with_jitter():
    life, pauses = Life(), []
    for _ in range(3):
        life.answer("intent", BROKEN)
        assert life.wait(0) == []
        pauses.append(life.next_deadline())
    jitters = [pause - base for pause, base in zip(pauses, (1, 2, 4), strict=True)]
    assert all(0 <= jitter <= 0.501 for jitter in jitters)
    assert len(set(jitters)) > 1
    assert life.task("intent").payload.attempt == 4


def test_the_chain_is_retries_then_another_agent_then_rules_and_then_a_person_sees_it():
    life = Life(routes=TWO, plan=plan(retries=1, timeout=5), intent_rules={"delivery": ["PARCEL"]})
    for _ in range(6):
        life.next_deadline()
    assert life.remedies == [
        "timeout retry",
        "timeout another_agent",
        "timeout retry",
        "timeout rules",
    ]
    assert life.ticket.context.intent.label == "delivery"
    assert life.run().reason == "fallback_used"


@pytest.mark.parametrize(
    ("fallback", "remedy"),
    [(("another_agent", "rules"), "another_agent"), (("rules",), "rules"), ((), "person")],
)
def test_a_declined_task_is_not_retried_but_follows_the_configured_chain(fallback, remedy):
    life = Life(routes=TWO, plan=plan(fallback=fallback))
    life.answer("intent", DECLINED)
    assert life.remedies == [f"declined {remedy}"]


def test_a_late_answer_is_ignored_once_the_task_has_been_given_up():
    life = Life()
    late = life.task("intent").answer(classified(), sender="intent", now=NOON)
    life.next_deadline()
    assert (life.apply(late), life.ticket.context.intent) == ([], None)


def test_with_no_writer_the_evidence_itself_is_the_draft():
    life = Life(routes={"reply": Route()}).gather()
    life.answer("compliance", payloads.DraftAccepted())
    assert (life.reason, life.ticket.context.draft.text) == ("fallback_used", "Follow the link.")


def test_no_rule_stands_in_for_a_search():
    life = Life(routes={"knowledge": Route()})
    life.answer("intent", classified())
    assert (life.reason, life.waiting_for) == ("step_failed", {"review"})
    assert "no live agent can search articles" in life.ticket.context.handoff.detail


def test_an_agent_that_may_be_restarting_is_waited_for():
    life = Life(routes={"intent": Route(restarting=True)})
    life.next_deadline()
    assert life.published == []
    life.routes |= TWO
    life.next_deadline()
    assert (life.waiting_for, life.remedies) == ({"intent"}, [])


@pytest.mark.parametrize("history", [Route(), Route("history", ("history",), dropped=True)])
def test_an_optional_step_is_skipped_when_it_has_nobody_or_is_dropped(history):
    life = Life(routes={"history": history})
    life.answer("intent", classified())
    life.answer("knowledge", found(payloads.ArticlesFound, ARTICLE))
    life.draft().answer("compliance", payloads.DraftAccepted())
    assert (life.ticket.status, life.remedies[0].split()[1]) == ("resolved", "skip")


def test_no_task_outlives_the_budget_and_then_a_person_is_asked():
    life = Life(budget=50)
    assert sum(life.next_deadline() for _ in range(3)) == pytest.approx(50, abs=0.01)
    assert life.reason == "out_of_time"


def test_tasks_that_were_lost_with_the_process_are_sent_again_at_no_cost():
    life = Life()
    assert life.apply(DeadlineTick(lost_before=NOON)) == []
    life.apply(DeadlineTick(lost_before=NOON.replace(hour=13)))
    assert (life.task("intent").payload.attempt, life.remedies) == (2, [])


def test_a_storm_anywhere_in_the_chain_ends_in_a_person_even_in_an_optional_step():
    life = Life()
    life.answer("intent", classified())
    alert = payloads.Failed(code="hop_limit", detail="too many")
    life.apply(life.task("history").answer(alert, sender="stranger", now=NOON))
    assert life.reason == "message_storm"


def test_a_conversation_has_no_more_tasks_at_once_than_allowed():
    life = Life(max_parallel_steps=1)
    life.answer("intent", classified())
    assert life.waiting_for == {"knowledge"}
    life.answer("knowledge", found(payloads.ArticlesFound, ARTICLE))
    assert life.waiting_for == {"history"}


def test_an_agent_cannot_write_another_skills_field():
    life = Life()
    life.answer("intent", classified())
    life.answer("history", classified("hijacked"))
    assert (life.ticket.context.intent.label, life.remedies) == ("delivery", ["forbidden skip"])


@pytest.mark.parametrize(
    ("confidence", "verdict", "label"), [(0.99, "accept", "refund"), (0.92, "reject", "delivery")]
)
def test_others_propose_and_the_orchestrator_decides(confidence, verdict, label):
    life = Life()
    life.answer("intent", classified())
    proposal = payloads.IntentProposed(intent=classified("refund", confidence).intent)
    [decision] = life.answer("history", proposal)
    assert (decision.performative, decision.receivers) == (verdict, ("history",))
    assert (life.ticket.context.intent.label, "history" in life.waiting_for) == (label, True)


def test_a_reviewer_cannot_rewrite():
    life = Life().gather().draft()
    life.answer("compliance", drafted("rewritten"))
    assert (life.reason, life.ticket.context.draft) == ("step_failed", drafted().draft)


def test_a_rejected_draft_goes_back_with_the_reasons_twice_and_then_to_a_person():
    life = Life().gather()
    for number in range(3):
        told = [rejection.reasons[0] for rejection in life.task("reply").payload.rejections]
        assert told == ["Fault 0.", "Fault 1."][:number]
        life.draft().answer("compliance", payloads.DraftRejected(reasons=(f"Fault {number}.",)))
    assert (life.reason, life.ticket.context.handoff.detail) == ("draft_rejected", "Fault 2.")


def test_the_acceptance_of_an_earlier_draft_does_not_pass_the_next():
    life = Life().gather().draft()
    stale = life.task("compliance").answer(
        payloads.DraftAccepted(), sender="compliance", now=life.now
    )
    life.answer("compliance", payloads.DraftRejected(reasons=("Too curt.",)))
    assert life.draft().apply(stale) == []
    life.answer("compliance", payloads.DraftAccepted())
    assert life.ticket.status == "resolved"


def test_a_hanging_optional_step_leaves_half_the_budget_and_the_ticket_is_answered():
    life = Life(budget=60)
    life.answer("intent", classified())
    life.answer("knowledge", found(payloads.ArticlesFound, ARTICLE))
    assert life.next_deadline() == pytest.approx(30, abs=0.01)
    life.draft().answer("compliance", payloads.DraftAccepted())
    assert (life.remedies, life.ticket.status) == (["timeout skip"], "resolved")


def test_a_timeout_is_retried_while_the_agent_may_be_restarting():
    life = Life()
    life.routes["intent"] = Route(restarting=True)
    life.next_deadline()
    assert life.remedies == ["timeout retry"]
