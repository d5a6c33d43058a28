"""Messages that look as if they need no answer, and do. The samples are model-written."""

from datetime import UTC, datetime
from textwrap import indent

import pytest

from deskhand.contracts.conversation import Message
from deskhand.features.tickets.message_reading import read_message
from deskhand.features.tickets.requests import NewMessage
from tests.orchestrator.life import Life

ANSWER = Message(author="deskhand", text="Turn it off, then on again.", at=datetime.now(UTC))
NOTICE = "This e-mail is confidential and meant only for its addressee."
QUESTION = Message(
    author="customer", text=f"It beeps\n\nSent from my iPhone\n{NOTICE}", at=datetime.now(UTC)
)
HISTORY = "From: Shop <help@example.com>\nSent: 4 January 2027\n\nTurn it off,\nthen on again."
QUOTED = "On 4 Jan 2027, Shop <help@example.com> wrote:\n> Turn it off,\n>\n> then on again."


def ticket_with(*messages):
    ticket = Life().ticket
    ticket.messages = messages
    return ticket


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        (None, "I'm away with limited access to email. It arrived broken, send a replacement."),
        (None, "I am on vacation, so for anything urgent call my mobile. Cancel order A-1042."),
        (None, "This is an automatic renewal and I did not authorise it"),
        (None, "This email is automatically generated.\nName: Ann\nMessage: it arrived broken."),
        (None, "Out of office: the feature is broken since the update"),
        ("Undelivered: order A-1042", "The parcel never came."),
        (None, "我下周出差，无法及时查看快递，请改到周五配送"),
        (None, "我在休假，无法查看邮件，麻烦把订单取消"),
        (None, "这是系统自动发送的扣款通知，我没买过这个东西"),
    ],
)
async def test_a_customer_who_sounds_like_an_autoresponder_is_heard(subject, body):
    assert not {"automatic", "sounds_automatic"} & {
        *(await read_message(NewMessage(body=body), subject, None)).cues
    }


@pytest.mark.parametrize(
    ("body", "is_only_thanks"),
    [
        (f"Thanks!\n\n{HISTORY}", True),
        ("Thanks\nBest regards\nA. Buyer\nHead of Sales, Example Ltd", True),
        (f"Thanks!\n\n{HISTORY}\nDONE, AND NOW IT SMOKES", False),
        (f"Thanks!\n\n{HISTORY}\nPS: it smokes", False),
        (f"Thanks!\n\n{QUOTED}", True),
        ("Thanks!\n\n> *Turn it off*, then on again.", True),
        (f"Thanks!\n\n{QUOTED}\n>> It beeps\n>> Sent from my iPhone", True),
        (f"Thanks!\n\n{QUOTED}\n> --\n> Example Ltd, Support Team", True),
        (f"Thanks!\n\n{QUOTED}\n>\n{indent(QUOTED, '> ')}\n{indent(HISTORY, '>> ')}", True),
        (f"Thanks!\n\n{QUOTED}\n> Done, and now it smokes", False),
        (f"Thanks!\n\n{QUOTED} It smokes.", False),
        (f"Thanks!\n\n{QUOTED}\n>> It beeps\n>> and now it smokes", False),
        (f"Thanks!\n\n{QUOTED}\n> Off", False),
        ("Thanks!\n> Turn it off, then on\n> again.", True),
        (f"Thanks!\n\n{NOTICE}", True),
        (f"Thanks!\n\n{NOTICE} Goods of this kind are a danger to all who use them daily.", False),
        ("Thanks\nKind regards\nAnn Lee\n+44 20 7946 0000 | ann@example.com", True),
        ("Thanks\nKind regards\nAnn Lee\nScreen Cracked", False),
        ("Thanks!\n\nOlu Adeyemi\nIT Manager, Acme", True),
        ("Thanks!\n\nSarah", True),
        ("Thanks!\n\nGet Outlook for Android", True),
        ("谢谢\n\n王小明\n13800000000", True),
        ("Thanks!\n\nThis email is private. If you got it by mistake, delete it.", True),
        ("Thanks!\n\nUseless", False),
        ("Thanks!\n\nSarah\nNeed Engineer", False),
        ("谢谢\n\n王小明\n找经理", False),
        ("Thanks\n--\nSMOKE EVERYWHERE", False),
        ("谢谢\n祝好\n王小明\n示例科技有限公司", True),
        ("谢谢\n祝好\n王小明\n屏幕碎裂", False),
        ("Thanks\nBegin forwarded message:\n> Great", False),
        ("谢谢\n> Turn it off,\n> 关不掉", False),
        pytest.param("Thanks\n" + "> On and on.\n" * 500 + "Now it smokes.", False, id="far below"),
        ("Thanks\n--\nPlease refund order A-1042", False),
        ("Thanks\n--\nSend the invoice too", False),
        ("谢谢\n祝好\n另外请把发票寄过来", False),
    ],
)
async def test_thanks_hide_no_words_below_them(body, is_only_thanks):
    wrote = await read_message(
        NewMessage(body=body), None, None, ticket=ticket_with(QUESTION, ANSWER)
    )
    assert ("thanks" in wrote.cues) == is_only_thanks


async def test_thanks_do_not_hide_an_attachment():
    request = NewMessage(body="Thanks", has_attachments=True)
    assert (await read_message(request, None, None, ticket=ticket_with(ANSWER))).cues == (
        "abridged",
    )
