"""What the connectors make of a helpdesk's payloads, with no I/O."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.features.helpdesks.chatwoot import Chatwoot, without_liquid
from deskhand.features.helpdesks.zammad import Zammad
from deskhand.features.tickets.message_reading import parse_message
from deskhand.infra.settings.helpdesks import ChatwootSettings, ZammadSettings
from tests.features.helpdesks.fake import SECRET, TOKEN
from tests.features.helpdesks.fake_chatwoot import AGENT, FakeChatwoot
from tests.features.helpdesks.fake_zammad import FakeZammad

ACCOUNT = {"url": "http://127.0.0.1", "token": TOKEN, "secret": SECRET}
STAMPED = {"trust_email": True, "sender_header": "X-Original-From"}
MAIL = {"email": {"from": ["ann@example.com"]}}


def from_chatwoot(text="Hi", *, channel="WebWidget", verified=False, settings=(), **fields):
    fake = FakeChatwoot()
    talk = fake.conversation("ann", verified=verified)
    event = fake.add(talk, "incoming", text, talk.customer, {}) | fields
    event["conversation"]["channel"] = f"Channel::{channel}"
    connector = Chatwoot(ChatwootSettings(**ACCOUNT, account_id=7, **dict(settings)), 1)
    return connector.parse_event(json.dumps(event).encode())


def from_zammad(*, settings=(), **fields):
    fake = FakeZammad()
    talk = fake.conversation("ann")
    article = {"body": "Hi", "sender": "Customer", "created_by_id": talk.id} | fields
    connector = Zammad(ZammadSettings(**ACCOUNT, **dict(settings)), 1)
    return connector.parse_event(json.dumps(fake.add(talk, **article)).encode())


@given(st.text("{}%` a"))
def test_no_liquid_tag_can_open_and_only_spaces_are_added(text):
    safe = without_liquid(text)
    assert "{{" not in safe
    assert "{%" not in safe
    assert safe.replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "body"),
    [(None, "[no text]"), ("a\0b", "ab"), ("x" * 400_000, "x" * 300_000)],
    ids=["none", "nul", "long"],
)
def test_no_message_is_refused_for_its_text(text, body):
    assert from_chatwoot(text).incoming.content.body == body


def test_chat_waits_for_fragments_and_mail_does_not():
    assert from_chatwoot().incoming.content.settle == 3
    assert from_chatwoot(content_attributes=MAIL).incoming.content.settle == 0


def mail(sender, reply_to="ann@example.com"):
    """Chatwoot reports the Reply-To as "from", and the mail server has stamped the real sender."""
    return {"email": {"from": [reply_to], "headers": {"x-original-from": sender}}}


@pytest.mark.parametrize(
    ("channel", "settings", "attributes", "customer"),
    [
        ("Email", STAMPED, mail("Ann <Ann@example.com>"), "ann@example.com"),
        ("Email", STAMPED, mail("other@example.com"), "chatwoot:100"),
        ("Email", STAMPED, mail('"ann@example.com" <other@example.com>'), "chatwoot:100"),
        ("Email", STAMPED, mail("ann@example.com", "other@example.com"), "chatwoot:100"),
        ("Email", STAMPED, MAIL, "chatwoot:100"),
        ("Email", {"trust_email": True}, MAIL, "chatwoot:100"),
        ("Email", {"trust_email": True}, mail("ann@example.com"), "chatwoot:100"),
        ("Email", STAMPED | {"trust_email": False}, mail("ann@example.com"), "chatwoot:100"),
        ("WebWidget", STAMPED, mail("ann@example.com"), "chatwoot:100"),
    ],
)
def test_an_address_is_an_identity_only_if_it_is_known_to_be_the_senders(
    channel, settings, attributes, customer
):
    report = from_chatwoot(channel=channel, settings=settings, content_attributes=attributes)
    assert report.incoming.content.customer_id == customer


@pytest.mark.parametrize(
    ("attributes", "customer"),
    [({}, "ann"), (mail("ann@example.com"), "ann"), (mail("other@example.com"), "chatwoot:100")],
)
def test_a_mail_does_not_inherit_the_identity_of_a_signed_in_chat(attributes, customer):
    report = from_chatwoot(verified=True, settings=STAMPED, content_attributes=attributes)
    assert report.incoming.content.customer_id == customer


@pytest.mark.parametrize(
    ("fields", "customer"),
    [
        ({"reply_to": "other@example.com"}, "ann"),
        ({"reply_to": "team100@example.com"}, "ann"),
        ({"reply_to": "other@example.com, 100@example.com"}, "zammad:100"),
        ({"type": "web", "from": None}, "ann"),
        ({"from": "100@example.com", "reply_to": "Ann <100@EXAMPLE.com>"}, "zammad:100"),
        ({"from": "other@example.com", "reply_to": "100@example.com"}, "zammad:100"),
        ({"from": "100@example.com, other@example.com"}, "zammad:100"),
        ({"from": None}, "zammad:100"),
    ],
)
def test_zammads_customer_is_an_identity_only_if_the_mail_shows_it_is_theirs(fields, customer):
    report = from_zammad(settings={"customer_field": "login"}, **fields)
    assert report.incoming.content.customer_id == customer


def test_a_subject_alone_is_a_question_and_an_attachment_alone_is_not():
    def cues(report):
        request = report.incoming.content
        return parse_message(request, request.subject, None).cues

    html_part = {"preferences": {"content-alternative": True}}
    assert cues(from_zammad(body="")) == cues(from_zammad(body="", attachments=[html_part])) == ()
    assert "no_text" in cues(from_zammad(body="", attachments=[{"filename": "a.jpg"}]))
    assert "no_text" in cues(from_zammad(body='<img src="cid:1">', content_type="text/html"))
    assert "no_text" in cues(from_chatwoot(None, attachments=[{"file_type": "image"}]))


@pytest.mark.parametrize(
    "fields",
    [{"private": True}, {"additional_attributes": {"campaign_id": 3}}, {"sender": None}],
    ids=["note", "campaign", "automation"],
)
def test_not_all_that_chatwoot_sends_is_a_person_taking_over(fields):
    outgoing = {"message_type": "outgoing", "sender": AGENT}
    assert from_chatwoot(**outgoing).person == AGENT["name"]
    assert not any(from_chatwoot(**outgoing | fields)[1:])


def test_a_customer_cannot_confirm_one_of_our_messages():
    assert from_chatwoot(content_attributes={"deskhand_delivery": "1"}).delivery_id is None
    assert from_zammad(preferences={"deskhand_delivery": "1"}).delivery_id is None


def test_another_chatwoot_account_is_refused():
    with pytest.raises(ValueError, match="another account"):
        from_chatwoot(account={"id": 8})


def test_zammad_gives_no_identity_unless_it_is_told_which():
    assert from_zammad().incoming.content.customer_id == "zammad:100"
    assert from_zammad(settings={"customer_field": "login"}).incoming.content.customer_id == "ann"


def test_a_mail_that_has_only_html_is_taken_whole_from_chatwoot():
    html = "<p>FYI</p><blockquote>It is broken</blockquote>"
    email = {"text_content": {}, "html_content": {"full": html, "reply": "FYI"}}
    content = from_chatwoot("FYI", content_attributes={"email": email}).incoming.content
    assert (content.body, content.format) == (html, "html")


def test_only_what_zammad_calls_html_is_read_as_html():
    assert from_zammad(content_type="text/html").incoming.content.format == "html"
    assert from_zammad().incoming.content.format == "text"


@pytest.mark.parametrize(
    ("fields", "for_people"),
    [
        ({"created_by_id": 55}, True),
        ({"type": "phone"}, True),
        ({"sender": "Agent", "internal": True}, True),
        ({"sender": "System"}, False),
        ({"created_at": "2020-01-01T00:00:00Z"}, False),
    ],
    ids=["third party", "call", "internal e-mail", "trigger's mail", "old article"],
)
def test_zammads_other_articles_are_not_answered(fields, for_people):
    report = from_zammad(**fields)
    assert (report.incoming, bool(report.person)) == (None, for_people)
