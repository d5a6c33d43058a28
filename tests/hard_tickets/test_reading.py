"""Kinds of hard ticket that are settled as the message is read. The samples are model-written."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.documents import PastTicket
from deskhand.features.importer import Options, read_documents
from deskhand.features.tickets.message_reading import parse_message
from deskhand.features.tickets.requests import NewMessage, NewTicket
from tests.hard_tickets.test_silence import ANSWER, ticket_with


def read(body, subject=None, **fields):
    return parse_message(NewTicket(body=body, subject=subject, **fields), subject, None)


def wording(body, **fields):
    wrote = read(body, **fields)
    assert wrote.body == body.strip()
    return wrote.cleaned or wrote.body


@pytest.mark.parametrize(
    ("subject", "body", "is_a_machine"),
    [
        (None, "Automatic reply: nobody reads this mailbox", True),
        ("Automatic reply: Where is my parcel?", "Back on 4 May.", True),
        (None, "Hello,\nThis is an automated response. We will be in touch.", True),
        (None, "I am out of the office until Monday, with limited access to email.", True),
        ("Undelivered Mail Returned to Sender", "550 5.1.1 User unknown", True),
        ("自动回复：您的工单", "邮件已收到。", True),
        (None, "您好，我正在休假中，无法及时回复您的邮件。", True),
        (None, "此邮件由系统自动发送，请勿回复。", True),
        (
            "Undeliverable: Your ticket",
            "Your message to a@example.com couldn't be delivered.",
            True,
        ),
        (None, "This is the mail system at host a.example.\nI'm sorry.\nWhere is it?", True),
        ("Automatic reply: hi", "Need help? Visit our site.", True),
        ("Out of Office", "Back on Monday.", True),
        (None, "This is an automated response. Your ticket has the number 55.", True),
        ("系统退信", "抱歉，您的邮件被退回来了。", True),
        ("Undeliverable: parcel 7731", "The courier returned it. Send it again.", False),
        ("Undeliverable: parcel 7731", "The recipient was out. Send it again.", False),
        ("Undeliverable: parcel 7731", "", False),
        ("无法投递：包裹7731", "快递退回了，重新寄一次。", False),
        ("Returned mail: user unknown", "My letters come back with 550 5.1.1.", False),
        ("Automatic reply not working", "Nobody gets one when I am away.", False),
        ("Mail delivery failed twice", "The address is right.", False),
        (None, "I am out of the office until Monday. Leave the box next door.", False),
        (None, "This is an automated message, it said. Where is my refund?", False),
        ("Automatic reply: your ticket", "I am back now, and my order is still missing.", False),
        (None, "自动回复：怎么设置？", False),
        (None, "我在出差，快递请放门口。", False),
    ],
)
def test_autoresponders_are_told_from_people_who_speak_of_them(subject, body, is_a_machine):
    cues = read(body, subject=subject).cues
    assert ("sounds_automatic" in cues, "automatic" in cues) == (is_a_machine, False)


@pytest.mark.parametrize(
    ("body", "asks"),
    [
        ("I want to talk to a human", True),
        ("Can I speak with someone?", True),
        ("agent", True),
        ("This is useless. Real person please!", True),
        ("Please put me through to your manager", True),
        ("I don't want a bot, I need a real person", True),
        ("转人工", True),
        ("我要找人工客服", True),
        ("能不能跟真人沟通", True),
        ("The human resources page will not load", False),
        ("I need a human-readable export", False),
        ("I don't want to talk to a human, just send the link", False),
        ("Do I need to speak to someone at my bank?", False),
        ("How do I add an agent to my team?", False),
        ("I want a person to be added to my account", False),
        ("安装需要人工费吗", False),
        ("我要人工智能的教程", False),
        ("不用转人工，告诉我链接就行", False),
    ],
)
def test_a_request_for_a_person_is_told_from_a_mention_of_one(body, asks):
    assert ("wants_person" in read(body).cues) == asks


@pytest.mark.parametrize(
    ("body", "own"),
    [
        (
            "See below\n> Which order?\nA-1042\n> Refund?\nNo, replace it",
            "See below\nA-1042\nNo, replace it",
        ),
        (
            "On 4 Jan 2027 at 09:10, Shop <\r\nhelp@example.com> wrote:\r\n> Refund?\r\n\r\nNo.",
            "No.",
        ),
        (
            "Where is it?\n\nFrom: Shop <help@example.com>\nSent: 4 January 2027\n\nWe can refund.",
            "Where is it?",
        ),
        ("Where is it?\n-----Original Message-----\nWe can refund.", "Where is it?"),
        (
            "Where is it?\n\nBest regards,\nA. Buyer\nRefunds and Billing, Example Ltd",
            "Where is it?",
        ),
        ("Where is it?\n-- \nA. Buyer", "Where is it?"),
        ("Where is it?\n\nSent from my iPhone", "Where is it?"),
        ("见下\n> 哪个订单？\nA-1042\n> 退款吗？\n不，换货", "见下\nA-1042\n不，换货"),
        ("还没到\n在 2027年1月4日 09:10，客服 <help@example.com> 写道：\n> 可以退款", "还没到"),
        ("还没到\n------------------ 原始邮件 ------------------\n可以退款", "还没到"),
        ("还没到\n\n发自我的iPhone", "还没到"),
    ],
)
def test_inline_answers_are_kept_and_history_and_signatures_are_not_read(body, own):
    assert wording(body) == own


@pytest.mark.parametrize(
    "body",
    [
        "Hello\nThanks, but it broke again",
        "It broke.\nThanks,\nP.S. the address has changed",
        "I tried these:\n- restart\n- reset",
        "My ticket says\nFrom: London\nTo: Paris\nand that is wrong",
        "On the form I wrote:\n5 High Street",
        "> only a quotation\n> and no more",
        "你好\n谢谢，但是还没到",
        "Error shows <order_id> and <script>x()</script>",
        "报错 <订单号> 和 <b>x</b> &amp; <!-- y -->\n<blockquote>还有</blockquote>",
    ],
)
def test_what_only_looks_like_markup_history_or_a_signature_is_read_whole(body):
    assert wording(body) == body


def test_declared_html_is_read_as_its_reader_sees_it():
    html = (
        "<head><style>p {color: red}</style></head><p>It shows <b>&lt;order_id&gt;</b>&#0;<br>twice"
        "</p><script>x()</script><table><tr><td>订单</td><td>A_1</td></tr></table>"
        "<div>On 4 Jan 2027, Shop wrote:</div><blockquote><p>Refund?</p></blockquote>No"
    )
    text = wording(html, format="html").replace("\ufffd", "")
    assert text == "It shows <order_id>\ntwice\n订单 A_1\nNo"
    assert wording('<img src="a.png">', format="html") == "[no text]"


@given(st.text(st.characters() | st.sampled_from("\0\ud800\n\n>< &#;")), st.booleans())
def test_whatever_is_written_can_be_stored(text, html):
    wrote = read(f"a{text}", format="html" if html else "text")
    assert b"\\u0000" not in wrote.model_dump_json().encode().replace(b"\\\\", b"")


PIECES = ["a", " a", "On ", "\n", "> a\n", "On a\n", "From: a\n", "2027年", "-", "want a ", "人工"]
PIECES += ["This email is confidential. ", "Hi\nThis email is private.\n", "转发邮件\n", "> " * 99]
PIECES += ["On " * 50 + "\n", "<", "<div>", "<blockquote>a<br>", "<p>a</p>", "<td>", "&", "<a b='"]


@pytest.mark.parametrize("format", ["text", "html"])
def test_the_longest_message_takes_no_time_to_speak_of(format):
    for piece in PIECES if format == "text" else PIECES[-7:]:
        body = f"a\n{piece * (299_990 // len(piece))}a"
        started = time.thread_time()
        parse_message(NewMessage(body=body, format=format), None, None, ticket=ticket_with(ANSWER))
        assert time.thread_time() - started < 2, piece


@pytest.mark.parametrize(
    ("text", "encoding", "body"),
    [
        ('Ticket ID,Subject\r\n7,"Late, again"', "utf-8", "Late, again"),
        ("Ticket ID\tSubject\r\n7\t又迟到了", "utf-16-le", "又迟到了"),
    ],
)
def test_a_byte_order_mark_hides_no_column(tmp_path, text, encoding, body):
    (path := tmp_path / "tickets.csv").write_bytes(f"\ufeff{text}".encode(encoding))
    [ticket] = read_documents(path, PastTicket, Options()).documents
    assert (ticket.id, ticket.body) == ("7", body)
