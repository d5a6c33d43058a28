"""Forwarded mail, a subject alone, and legal footers. The samples are model-written."""

import re
from textwrap import fill

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.features.tickets.message_reading import parse_message
from deskhand.features.tickets.requests import NewMessage, NewTicket
from tests.hard_tickets.test_reading import read, wording
from tests.hard_tickets.test_silence import ANSWER, HISTORY, ticket_with
from tests.orchestrator.life import Life

EN, ZH = "The printer is offline.", "打印机连不上。"
FIELDS = (
    "From: Ann <ann@example.com>\nDate: 4 January 2027\nTo: Bob <bob@example.com>,\nc@example.com"
)
ZH_FIELDS = "发件人: 小王<wang@example.com>;\n发送时间: 2027年1月4日\n收件人: 小李<li@example.com>;"
FORWARDS = {
    "Apple": f"Begin forwarded message:\n\n> From: Ann <ann@example.com>\n> To: Bob\n>\n> {EN}",
    "Apple, no fields": f"Begin forwarded message:\n\n> {EN}",
    "Gmail": f"---------- Forwarded message ---------\n{FIELDS}\n\n{EN}\n\nBest regards,\nAnn",
    "Thunderbird": f"-------- Forwarded Message --------\nDate: \tMon\nFrom: \tAnn\n\n{EN}",
    "Outlook": f"{'_' * 32}\n{FIELDS}\n\n{EN}",
    "Outlook, bold": f"*From:* Ann <ann@example.com>\n*Sent:* Monday\n\n{EN}",
    "old Outlook": f"-----Original Message-----\n{FIELDS}\n\n{EN}",
    "old Outlook, quoted": f"-----Original Message-----\n> {EN}",
    "twice": f"Begin forwarded message:\n> FYI\n> Begin forwarded message:\n>> {EN}",
    "with history": f"-----Original Message-----\n{FIELDS}\n\n{EN}\n\n{HISTORY}",
    "QQ": f"------------------\xa0原始邮件\xa0------------------\n{ZH_FIELDS}\n\n{ZH}",
    "163": f"-------- 转发邮件信息 --------\n{ZH_FIELDS}\n{ZH}",
    "163, table": f"---- 转发的原邮件 ----\n| 发件人 | w@example.com |\n| 日期 | 周一 |\n{ZH}",
    "Foxmail": f"发件人： 小王\n发送时间： 2027-01-04 09:10\n收件人： 小李\n主题： {ZH}",
    "Apple, Chinese": f"下面是被转发的邮件：\n\n> 发件人: 小王 <wang@example.com>\n>\n> {ZH}",
}
NOTES = {
    EN: ["", "See below", "FYI", "Hi team,\nCould you look at this?\n\nSent from my iPhone"],
    ZH: ["", "见下", "麻烦帮忙处理一下，谢谢", "同事发来的，请看下面"],
}


@pytest.mark.parametrize("mail", FORWARDS.values(), ids=FORWARDS)
def test_forwarded_text_is_the_question_and_never_the_customers_own_request(mail):
    question = EN if EN in mail else ZH
    for note in NOTES[question]:
        for ticket in (None, ticket_with(ANSWER)):
            wrote = parse_message(NewMessage(body=f"{note}\n\n{mail}"), None, None, ticket=ticket)
            assert wrote.cleaned == question, note
            assert {"forwarded", "abridged"} <= set(wrote.cues)


@pytest.mark.parametrize(
    "html",
    [
        "<p>See below</p><blockquote type=cite><div>Begin forwarded message:</div><br><div>"
        f"<b>From: </b>Ann &lt;ann@example.com&gt;</div><br><div>{EN}</div></blockquote>",
        "<div class=gmail_quote><div>---------- Forwarded message ---------<br>From: <b>Ann</b> "
        f"&lt;ann@example.com&gt;<br>Date: Mon</div><br><div>{EN}</div></div>",
        "<div>FYI</div><hr><div><b>From:</b> Ann &lt;ann@example.com&gt;<br><b>Sent:</b> Monday"
        f"</div><div>{EN}</div>",
        "<div>-------- Forwarded Message --------<table><tr><th>From: </th><td>Ann</td></tr>"
        f"<tr><th>To: </th><td>Bob</td></tr></table><br>{EN}</div>",
        "<div>---- 转发的原邮件 ----</div><table><tr><td>发件人</td><td>wang@example.com</td></tr>"
        f"<tr><td>收件人</td><td>小李</td></tr></table><div>{EN}</div>",
    ],
    ids=["Apple", "Gmail", "Outlook", "Thunderbird", "163"],
)
def test_a_forward_in_html_is_read_alike(html):
    assert wording(html, format="html") == EN


def test_a_note_that_says_something_is_read_with_the_forward():
    for note in ("My sister could not reach you.", "这是我妈妈写的，她不会发邮件"):
        mail = f"{FIELDS}\nWhy is it offline?"
        assert wording(f"{note}\n{mail}") == f"{note}\nWhy is it offline?"
    note = "Do not refund it, whatever she says."
    assert wording(f"{note}\n{FORWARDS['Gmail']}") == f"{note}\n{EN}"
    assert wording(f"{note}\n{FORWARDS['Outlook']}", subject="FW: printer") == f"{note}\n{EN}"


@pytest.mark.parametrize(
    ("subject", "body"),
    [("Fwd: earbuds", "Refund my earbuds"), (None, "> Refund my earbuds"), ("转发：退款", "")],
)
def test_a_forward_with_no_header_is_not_the_customers_own_request_either(subject, body):
    assert {"forwarded", "abridged"} <= set(read(body, subject).cues)


@pytest.mark.parametrize(
    ("note", "history"),
    [
        ("See below, no luck", HISTORY),
        ("No luck", "Begin forwarded message:\n> Turn it off, then on again."),
        ("No luck", f"{HISTORY}\n{FORWARDS['Gmail']}"),
        ("How do I reset my password? See your mail below.", FORWARDS["Outlook"]),
    ],
)
def test_history_is_not_taken_for_a_forward(note, history):
    wrote = parse_message(
        NewMessage(body=f"{note}\n{history}"), None, None, ticket=ticket_with(ANSWER)
    )
    assert (wrote.cleaned, "forwarded" in wrote.cues) == (note, False)


def test_a_reply_that_only_quotes_us_has_no_text():
    assert (
        "no_text"
        in parse_message(NewMessage(body=HISTORY), None, None, ticket=ticket_with(ANSWER)).cues
    )


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"body": None},
        {"body": " \n"},
        {"body": "Sent from my iPhone"},
        {"body": "<div><br></div>", "format": "html"},
    ],
)
def test_a_subject_alone_is_the_question(fields):
    subject = "I want to talk to a human"
    wrote = parse_message(NewTicket(subject=subject, **fields), subject, None)
    assert (wrote.cleaned, wrote.cues[0]) == (subject, "wants_person")


FOOTERS = [
    "This email and any attachments are confidential and may be privileged.\n"
    "If you are not the intended recipient, please tell me and delete it.\n"
    "We accept no liability for damage caused by viruses.\n"
    "We will never change our bank details by email.\n"
    "Please call us to verify payment details before you transfer any money.",
    "DISCLAIMER\n"
    + fill(
        "The contents of this communication are private to the person named above. Anybody else "
        "must not copy, keep or act on them. Refunds and payments are made under the standard "
        "terms of Example Holdings. Outgoing mail is scanned, but not guaranteed free of malware."
    ),
    "Example Ltd is registered in England and Wales, number 0123456.\n"
    "Please consider the environment before printing.",
    "Kind regards,\nAnn\nOpinions are those of the writer alone and create no contract with "
    "Example Ltd. Traffic may be monitored as the law allows.",
    "本邮件及其附件含有保密信息，仅供指定收件人使用。\n如您误收本邮件，请立即通知发件人并删除。\n"
    "本公司对病毒造成的损失概不负责。\n付款前请务必电话核实银行账户。",
    "Privileged material.\nUnauthorised copying is forbidden.\nAttachments may carry viruses.\n"
    "Invoices are payable within 30 days.\nPayment details are never changed by e-mail.",
    "内容涉及商业机密，非收件人请勿阅读。\n请在打开附件前查杀病毒，如有损失概不负责。\n谨防诈骗。",
    "【免责声明】\n此电邮内容属商业秘密，未经许可不得转载。文中观点不代表公司立场。",
]
REQUESTS = [
    "Also cancel order A-1042.",
    "Please send the invoice to the new bank account.",
    "P.S. my address has changed",
    "The lid is cracked",
    "The confidential invoice went to the wrong recipient.",
    "另外请把发票寄过来",
    "Screen cracked",
    "屏幕碎了",
    "屏幕有裂痕",
]


@pytest.mark.parametrize("footer", FOOTERS)
@pytest.mark.parametrize("question", ["Any news?", "Hello,\nthe printer is offline", "有进展吗"])
def test_a_legal_footer_decides_nothing_and_is_marked_as_left_out(question, footer):
    wrote = read(f"{question}\n\n{footer}")
    on_payments = "Invoices" in footer or "Refunds" in footer  # which a customer could have written
    cues = ("abridged", "unclear_footer") if on_payments else ("abridged",)
    assert (wrote.cleaned, wrote.cues) == (question, cues)


@given(st.sampled_from(FOOTERS), st.sampled_from(REQUESTS), st.integers(0, 5))
def test_a_request_within_a_footer_is_read_by_agents_or_by_a_person(footer, request, place):
    lines = re.split(r"(?<=[.。])\n", footer)
    lines.insert(place, request)
    wrote = read("\n".join(["Any news?", "", *lines]))
    if request not in (wrote.cleaned or wrote.body):
        assert 0 < place < len(lines) - 1
        assert "unclear_footer" in wrote.cues


@pytest.mark.parametrize("footer", FOOTERS)
def test_a_paragraph_on_a_legal_topic_is_not_cut_with_the_footer_below_it(footer):
    text = "Any news?\nThe antivirus licence is not valid."
    assert wording(f"{text.replace('?', '?\n')}\n\n{footer}") == text


@pytest.mark.parametrize(
    "body",
    [
        "Hello,\nThis email is a formal notice under the GDPR. All personal data must be erased.",
        "The scanner shows:\nThis message is confidential and may contain a virus.",
        "Where is it?\nI got this email in error, and it has confidential bank details.",
        "Where is it?\nThe antivirus licence violates the contract.",
        "About plan 77.\n\nThis message serves as notice that the agreement ends in May. "
        "Any personal information must be destroyed as the law requires.",
        "Voucher trouble.\n\nThe intended recipient cannot open the voucher.",
        "Please correct our record.\n\nRegistered office: 9 Mill Lane\nVAT number: GB1234",
        "The vase is chipped.\n\nWe accept no liability for any damage in transit.",
        "The export is wrong.\n\nIt may contain confidential data. Please notify the sender.",
        "Login trouble.\nThis email account is private and unauthorised use is prohibited.",
        "Odd.\n\nAll emails are private to one user. Emails are checked for viruses twice.",
        "Our record is old.\n\nAcme Ltd\n\nRegistered office: 9 Mill Lane",
        "It is dented.\nRegards\nBob\n\nWe accept no responsibility for any damage to the lamp.",
        "It is late.\nRegards\nBob\n\nThis message is confidential, do not show it to the driver.",
        "包装破损。\n\n本公司概不承担运输损失，请卖家处理。",
        "关于合同。\n\n此邮件即为解约通知。相关资料须依法销毁。",
        "你好\n我误收了你们的保密邮件，请删除我的个人信息。",
    ],
)
def test_a_request_in_legal_words_is_no_footer(body):
    assert wording(body) == body


def test_a_request_on_the_same_line_as_the_footer_is_kept():
    request = "The new printer in the front office is offline for most of the day."
    body = f"{request} {FOOTERS[0]}"
    wrote = read(body, subject="Printer")
    assert (wrote.cleaned, wrote.cues) == (None, ("unclear_footer",))


MIXED = (
    "This message is confidential. Check the billing address on every invoice.{}"
    "Payment is due within thirty days of delivery.{}We accept no liability for viruses."
)


@pytest.mark.parametrize("between", [" ", "\n"])
@pytest.mark.parametrize("signature", ["Bob", "Regards,\nOlu", "--", "Bob Hall\nIT Manager, Acme"])
def test_a_footer_below_a_signature_goes_whole_and_is_unclear_if_it_says_more(signature, between):
    wrote = read(f"Any news?\n\n{signature}\n\n{MIXED.format(between, between)}")
    assert "invoice" not in wrote.cleaned
    assert "Payment" not in wrote.cleaned
    assert "unclear_footer" in wrote.cues


def test_an_unclear_footer_with_no_signature_is_read_and_not_answered_alone():
    body = f"Where is my parcel?\n\n{MIXED.format(' ', ' ')}"
    life = Life(body).run()
    assert (life.ticket.inquiry, life.reason) == (body, "unclear_footer")
    assert Life(f"Where is my parcel?\n\n{FOOTERS[0]}").run().sent


NEWSLETTER = "Begin forwarded message:\nFrom: Shop <news@example.com>\n\nWant cheap toner? Buy now!"


@pytest.mark.parametrize(
    "note", ["Do you ship to Iceland?", "My parcel is late.", "What is the VAT?", "礼品包装多少钱"]
)
def test_a_note_with_its_own_question_is_read_without_the_forward_and_its_subject(note):
    life = Life(f"{note}\n\n{NEWSLETTER}", subject="Fwd: Toner sale")
    assert life.ticket.inquiry == note


@pytest.mark.parametrize("note", ["Is this offer genuine?", "Why did I get it?", "这是真的吗"])
def test_a_question_about_the_forward_is_read_with_it(note):
    assert wording(f"{note}\n\n{NEWSLETTER}") == f"{note}\nWant cheap toner? Buy now!"


@pytest.mark.parametrize("note", ["Receipt enclosed.", "Use the number below.\n12345", "地址如下"])
@pytest.mark.parametrize(
    ("subject", "header"),
    [
        (None, "On 4 Jan 2027, Shop <help@example.com> wrote:"),
        ("Re: hello", "From: Shop <help@example.com>\nSent: 4 January 2027"),
    ],
)
def test_a_reply_is_no_forward_whatever_it_points_to(note, subject, header):
    wrote = read(f"{note}\n\n{header}\n> Can I have your receipt?", subject)
    assert (wrote.cleaned, wrote.cues) == (note, ("abridged",))


def test_a_forward_whose_header_is_one_line_is_read_alike():
    header = "----- Forwarded Message ----- From: Ann <a@example.com>To: BobSubject: Printer"
    wrote = read(f"{header}\n{EN}")
    assert (wrote.cleaned, "forwarded" in wrote.cues) == (f"Printer\n{EN}", True)


@pytest.mark.parametrize("body", ["It says:\n> No toner\nWhy?", "> No toner\n\nWhat now?"])
def test_a_pasted_quotation_is_read_but_is_not_the_customers_own_request(body):
    assert "No toner" in wording(body)
    assert "forwarded" in read(body).cues
