from deskhand.contracts import payloads
from deskhand.contracts.cost import ModelCall
from tests.builders import NOON, classified
from tests.orchestrator.life import Life


def billed(life, agent, payload, tokens):
    call = ModelCall(
        provider="local",
        model="small",
        prompt="intent.v1",
        started_at=NOON,
        seconds=1,
        input_tokens=tokens,
        output_tokens=0,
        estimated=False,
        money=0.25,
        error=None,
    )
    return (
        life.task(agent)
        .answer(payload, sender=agent, now=NOON)
        .model_copy(update={"calls": (call,)})
    )


def test_each_task_is_told_what_is_left_and_a_call_is_counted_once():
    life = Life()
    answer = billed(life, "intent", classified(), 30_000)
    life.apply(answer)
    life.apply(answer)
    assert (life.ticket.cost.tokens, life.ticket.cost.money) == (30_000, 0.25)
    assert life.task("knowledge").allowance.tokens == 50_000


def test_an_answer_that_comes_too_late_is_paid_for_all_the_same():
    life = Life()
    late = billed(life, "intent", classified(), 700)
    life.write("Something else")
    life.apply(late)
    assert (life.ticket.cost.tokens, life.ticket.context.intent) == (700, None)


def test_a_spent_budget_hands_off():
    life = Life()
    life.apply(billed(life, "intent", classified(), 80_000))
    assert life.reason == "over_budget"
    life = Life().gather()
    life.answer("reply", payloads.Failed(code="over_budget", detail="too dear"))
    assert life.reason == "over_budget"


def test_the_cap_on_calls_hands_off():
    assert Life(cost={"max_calls": 3}).gather().reason == "over_budget"


def test_peoples_time_is_part_of_the_cost():
    life = Life(cost={"person_per_hour": 36}).run(article=None)
    life.apply(life.decision(seconds=100))
    assert (life.ticket.cost.person_seconds, life.ticket.cost.money) == (100, 1)
