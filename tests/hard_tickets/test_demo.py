"""Hard tickets, through the API and the real agents. The samples are model-written."""

import asyncio
import json

import pytest

from deskhand.contracts.ids import new_id
from tests.harness import eventually, kinds

PASSWORD = {"en": "How do I reset my password?", "zh": "忘记密码了怎么重置？"}


def sent(ticket):
    return [message["text"] for message in ticket["messages"] if message["author"] != "customer"]


async def test_what_sounds_like_an_autoresponder_gets_no_reply_and_a_person_sees_it(demo):
    body, sender = "Automatic reply: nobody reads this mailbox", new_id()
    tickets = await asyncio.gather(*(demo.ask(body, customer_id=sender) for _ in range(10)))
    tickets.append(await demo.write(await demo.ask(PASSWORD["en"]), body))
    outcomes = {(t["stage"], t["handoff_reason"], t["messages"][-1]["text"]) for t in tickets}
    assert outcomes == {("needs_human", "sounds_automatic", body)}


async def test_a_declared_autoresponder_gets_no_reply_and_no_reviewer(demo):
    ticket = await demo.ask(PASSWORD["en"], automatic=True)
    assert (ticket["status"], ticket["handoff_reason"]) == ("closed", "autoresponder")
    assert not sent(ticket)
    assert sent(await demo.write(ticket, PASSWORD["en"]))


@pytest.mark.parametrize("language", PASSWORD)
async def test_a_subject_a_forward_and_a_footer_get_the_answer_to_the_question(demo, language):
    question = PASSWORD[language]
    notice = "This e-mail is confidential. We will never ask for payment details or send refunds."
    bare, *others = await asyncio.gather(
        demo.ask(question),
        demo.ask("", subject=question),
        demo.ask(f"Begin forwarded message:\n\n> From: Ann <ann@example.com>\n>\n> {question}"),
        demo.ask(f"{question}\n\n{notice}"),
    )
    assert sent(bare)
    assert [sent(ticket) for ticket in others] == [sent(bare)] * 3


async def test_thanks_for_an_article_that_has_questions_close_the_ticket(demo):
    body = "Members may use the sauna daily. Can I bring a guest? Yes, **one** guest a visit."
    await demo.json(
        "PUT", "/v1/articles/sauna", json={"title": "Can I use the sauna?", "body": body}
    )

    async def drafted():
        ticket = await demo.ask("May members use the sauna daily?")
        return ticket["draft"] and "guest" in ticket["draft"]["text"] and ticket

    ticket = await eventually(drafted)
    await demo.review(ticket, "approve")
    ticket = await demo.write(ticket, "Thanks!\n\nBob Hall\nIT Manager, Acme")
    await demo.delete("/v1/articles/sauna")
    assert (ticket["status"], ticket["verdict_of_customer"]) == ("resolved", True)


async def test_a_message_that_is_only_an_attachment_goes_to_a_person(demo):
    ticket = await demo.ask("", subject=PASSWORD["en"], has_attachments=True)
    assert (ticket["handoff_reason"], sent(ticket)) == ("no_text", [])


async def test_a_machine_that_is_not_recognised_is_capped_across_tickets(demo):
    cap, sender = demo.host.runtime.settings.conversation.replies_per_day, new_id()
    asks = (demo.ask(PASSWORD["en"], customer_id=sender) for _ in range(cap + 2))
    reasons = [ticket["handoff_reason"] for ticket in await asyncio.gather(*asks)]
    assert (reasons.count(None), reasons.count("too_many_replies")) == (cap, 2)
    assert sent(await demo.ask(PASSWORD["en"], customer_id=new_id()))


@pytest.mark.parametrize(
    ("language", "history"),
    [
        ("en", "\n\nBest regards,\nReturns and Refunds Desk\n" + "> I want a refund.\n" * 5),
        ("zh", "\n---- 原始邮件 ----\n" + "我要退货退款，退款多久到账？\n" * 5),
    ],
    ids=["en", "zh"],
)
async def test_quoted_history_does_not_decide_the_intent_and_is_kept(demo, language, history):
    bare, body = await demo.ask(PASSWORD[language]), (PASSWORD[language] + history).strip()
    ticket = await demo.ask(body)
    assert (ticket["intent"]["label"], sent(ticket)) == (bare["intent"]["label"], sent(bare))
    assert ticket["body"] == body


@pytest.mark.parametrize(
    "body", ["Where is\0 my parcel?", "我的\ud800快递\0到哪了"], ids=["en", "zh"]
)
async def test_unstorable_characters_are_dropped_wherever_they_are(demo, body):
    request = json.dumps({"body": body, "subject": body, "customer_id": "\udc00" + new_id()})
    headers = {"Content-Type": "application/json"}
    ticket = await demo.json("POST", "/v1/tickets?wait=30", content=request, headers=headers)
    assert ticket["body"] == body.replace("\0", "").replace("\ud800", "")
    assert ticket["draft"]


@pytest.mark.parametrize("body", ["退款多久到账", "请问钱啥时候退回来退款还没到账"])
async def test_an_article_is_found_with_no_spaces_between_words(demo, body):
    article = await demo.json("GET", f"/v1/articles/{(await demo.ask(body))['articles'][0]['id']}")
    assert "退款" in article["title"]


@pytest.mark.parametrize("language", PASSWORD)
async def test_a_message_delivered_twice_at_once_makes_one_ticket_and_one_reply(demo, language):
    options = {"json": {"body": PASSWORD[language]}, "headers": {"Idempotency-Key": new_id()}}
    both = [demo.json("POST", "/v1/tickets?wait=30", **options) for _ in range(2)]
    one, other = await asyncio.gather(*both)
    assert (one["id"], len(sent(one)), len(sent(other))) == (other["id"], 1, 1)


@pytest.mark.parametrize(
    ("customer", "first", "second"),
    [
        ("demo-recent", "Cancel my order", "no wait, just change the address"),
        ("demo-recent", "Please refund my earbuds", "no wait, just change the address"),
        ("demo-recent-zh", "耳机我要退款", "等等，算了，改一下收货地址就行"),
    ],
)
async def test_fragments_get_one_draft_for_both_and_no_action(demo, customer, first, second):
    ticket = await demo.ask(first, customer_id=customer, settle=60, wait=0)
    ticket = await demo.write(ticket, second)
    trail = await demo.trail(ticket)
    [task] = [m["payload"] for m in trail if m["payload"]["kind"] == "classify_intent"]
    assert task["inquiry"]["text"] == f"{first}\n{second}"
    assert (kinds(trail).count("ticket_rested"), ticket["claim"], ticket["actions"]) == (
        1,
        None,
        [],
    )


@pytest.mark.parametrize(
    ("language", "body"), [("en", "I want to talk to a human"), ("zh", "转人工客服")]
)
async def test_after_a_person_was_asked_for_a_new_question_is_answered(demo, language, body):
    ticket = await demo.ask(body)
    assert (ticket["handoff_reason"], sent(ticket)) == ("asked_for_person", [])
    await demo.review(ticket, "close")
    assert (await demo.write(ticket, PASSWORD[language]))["reply"]["automatic"]


@pytest.mark.parametrize(
    "body",
    [
        "Esqueci a minha senha. Como faço para redefinir a password da minha conta?",
        "Onde está o meu pedido?",
        "Wie kann ich mein Passwort zurücksetzen?",
        "パスワードを再設定する方法を教えてください",
    ],
)
async def test_a_language_with_no_articles_goes_to_a_person(demo, body):
    ticket = await demo.ask(body)
    assert (ticket["stage"], sent(ticket)) == ("needs_human", [])
    assert ticket["language"] not in ("en", "zh")


async def test_text_that_looks_like_markup_is_kept_whole_for_people_and_agents(demo):
    body = "Error shows <order_id> and <script>x()</script>"
    ticket = await demo.ask(body)
    tasks = [m["payload"] for m in await demo.trail(ticket) if "inquiry" in m["payload"]]
    assert {ticket["body"], *(task["inquiry"]["text"] for task in tasks)} == {body}
