import pytest

from deskhand.contracts.after_sales import Action, Claim
from deskhand.contracts.cost import Allowance, Meter
from deskhand.contracts.documents import Order
from deskhand.contracts.facts import Passage, Rejection
from deskhand.contracts.payloads import DraftReply
from deskhand_reply.agent import ReplyAgent
from deskhand_reply.drafts import from_template
from tests.builders import candidate, inquiry
from tests.llm.agents import answer
from tests.llm.provider import Provider, data_of

OWN = {"customer_id": "c1", "amount": 59, "currency": "USD"}
CLAIM = Claim(
    wish="refund",
    order=Order(id="A1", items="Earbuds", status="delivered", ordered_at="2026-12-28", **OWN),
    confidence=0.9,
    granted=True,
    action=Action(kind="refund", order_id="A1", **OWN),
    statement="We have refunded 59 USD for order A1.",
    language="en",
)
REJECTION = Rejection(text="It comes tomorrow.", reasons=("“tomorrow” is not in the evidence",))


def says(body):
    return {"evidence_answers_the_ticket": True, "body": body}


def task(**fields):
    return DraftReply(**{"inquiry": inquiry(), "language": "en", "evidence": candidate()} | fields)


async def reply(task, model_says, meter=None, **options):
    async with Provider(model_says, **options) as provider:
        return await answer(ReplyAgent, task, provider.settings(), meter), provider.requests


async def test_a_model_writes_the_body_and_code_the_rest():
    evidence = candidate(url="https://shop.example/t")
    written, _ = await reply(task(evidence=evidence), says("Please follow the link."))
    assert written.draft.text.split("\n\n")[:4] == [
        "Hello,",
        "Thank you for writing.",
        "Please follow the link.",
        "Full article: https://shop.example/t",
    ]
    assert (written.draft.citations, written.draft.language) == (("tracking",), "en")


@pytest.mark.parametrize("fault", [None, "500"])
async def test_a_claims_statement_and_action_are_in_the_draft_whoever_writes(fault):
    written, _ = await reply(task(claim=CLAIM), says("Follow the link."), fault=fault)
    assert (CLAIM.statement in written.draft.text, "Follow the link." in written.draft.text) == (
        True,
        True,
    )
    assert (written.draft.action, written.draft.citations) == (
        CLAIM.action,
        ("tracking", "order:A1"),
    )


async def test_an_order_alone_is_stated_once_and_needs_no_model():
    evidence = candidate("order:A1", source="order", text=CLAIM.statement)
    written, requests = await reply(task(claim=CLAIM, evidence=evidence), says("Hi"))
    assert (written.draft.text.count(CLAIM.statement), requests) == (1, [])
    assert (written.draft.action, written.draft.citations) == (CLAIM.action, ("order:A1",))


def test_a_statement_in_another_language_makes_the_draft_mixed():
    assert from_template(task(claim=CLAIM.model_copy(update={"language": "zh"}))).language is None


@pytest.mark.parametrize(
    "model_says",
    [
        says("Done.") | {"action": {"kind": "refund"}, "citations": ["other"]},
        says("请点击链接查看物流信息。"),
        says(" \0"),
        says("Tracking"),
        says("word " * 2_000),
    ],
)
async def test_a_model_that_oversteps_twice_is_replaced_by_the_template(model_says):
    written, requests = await reply(task(), model_says)
    assert (written.draft, len(requests)) == (from_template(task()), 2)


async def test_the_first_redraft_gets_the_reasons_and_the_second_is_the_template():
    _, [request] = await reply(task(rejections=[REJECTION]), says("Follow the link."))
    assert data_of(request)["rejected_because"] == list(REJECTION.reasons)
    written, requests = await reply(task(rejections=[REJECTION] * 2), says("Follow the link."))
    assert (written.draft, requests) == (from_template(task()), [])


async def test_evidence_in_another_language_is_quoted_and_not_translated():
    written, requests = await reply(task(language="zh"), says("请点击链接。"))
    assert (written.draft.language, requests) == (None, [])


async def test_evidence_that_does_not_answer_brings_no_draft():
    failed, _ = await reply(task(), {"evidence_answers_the_ticket": False, "body": ""})
    assert failed.code == "declined"


async def test_a_spent_budget_brings_no_draft_and_no_call():
    failed, requests = await reply(task(), says("Hi"), Meter(Allowance(tokens=10, calls=5)))
    assert (failed.code, requests) == ("over_budget", [])


async def test_an_articles_phone_number_reaches_the_customer_but_not_the_model():
    evidence = candidate(text="请拨打 400-820-8820 联系客服。", language="zh")
    written, requests = await reply(
        task(evidence=evidence, language="zh"), lambda r: says(data_of(r)["evidence"][0]["text"])
    )
    assert ("请拨打 400-820-8820 联系" in written.draft.text, written.draft.language) == (
        True,
        "zh",
    )
    assert (len(requests), "8820" in str(requests)) == (1, False)


async def test_a_long_article_is_sent_from_its_best_passage_outwards():
    passages = [Passage(heading=str(n), text="word " * 380) for n in range(20)]
    _, [request] = await reply(
        task(evidence=candidate(passages=passages, best=9)), says("A word. " * 9)
    )
    assert [section["heading"] for section in data_of(request)["evidence"]] == ["8", "9", "10"]


async def test_another_customers_question_and_name_are_not_sent():
    evidence = candidate(source="history", title="Maria's order", text="Hi Maria, Reset it.")
    _, requests = await reply(task(evidence=evidence), says("Reset it."))
    assert ("Reset it." in str(requests), "Maria" in str(requests)) == (True, False)
