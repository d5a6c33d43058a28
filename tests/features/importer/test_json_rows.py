import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.documents import Article, Case, PastTicket

CLEAN = '{"id": "7", "body": "退款 late", "customer_id": "c"}\n'
TICKET = json.loads(CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        "\r\n \r\n" + CLEAN.replace("\n", "\r\n"),
        CLEAN.strip(),
        CLEAN * 2,
        CLEAN.encode("utf-16"),
        '{"ID": 7, " Body ": " 退款 late\\u0000", "Customer ID": "c", "Subject": ""}',
        '{"id": 7.0, "body": "退款 late", "customer": {"id": "c"}, "intent": null}',
        json.dumps([TICKET]),
        json.dumps({"count": 1, "tickets": [TICKET]}),
        json.dumps({"tickets": [TICKET]}, indent=2),
        json.dumps(TICKET, indent=2) * 2,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content, name="a.json").documents == [PastTicket(**TICKET)]


def test_one_intent_needs_no_list_and_unused_fields_are_reported(read):
    line = '{"id": 1, "title": "T", "body": "B", "intents": "a", "views": 9}'
    reading = read(line, Article, "a.jsonl")
    assert (reading.documents[0].intents, reading.ignored_fields) == (("a",), {"views"})


@pytest.mark.parametrize(
    "expect",
    [{}, {"intent": None}, {"articles": []}, {"intent": "a", "articles": ["b"], "similar": ["c"]}],
)
def test_a_case_is_judged_on_exactly_what_it_expects(read, expect):
    (case,) = read(json.dumps({"id": 1, "body": "B", "expect": expect}), Case, "a.jsonl").documents
    assert case.expect.model_dump(mode="json") == expect


def test_a_helpdesk_s_null_type_is_not_a_verdict(read):
    (case,) = read('{"description": "B", "type": null}', Case, "a.json").documents
    assert not case.expect.judges("intent")


def test_a_zendesk_ticket_is_resolved_by_its_last_public_answer(read):
    comments = [
        {"author_id": 5, "body": "Late", "public": True},
        {"author_id": 9, "body": "Sent again.", "public": True},
        {"author_id": 9, "body": "Warehouse fault", "public": False},
        {"author_id": 5, "body": "Thanks", "public": True},
    ]
    ticket = {"id": 1, "description": "Late", "requester": {"id": 5}, "comments": comments}
    assert read(json.dumps(ticket), name="a.json").documents == [
        PastTicket(id="1", body="Late", customer_id="5", resolution="Sent again.")
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + '\n{"id": "8"}', "line 3: body: it is empty"),
        (CLEAN + '{"id": "8", "body": "cut', "line 2: not valid JSON"),
        (CLEAN + CLEAN.replace("late", "other"), "line 2: id: '7' is also at"),
        ('{"id": 1, "body": "a", "Body": "b"}', "two columns called 'body' differ"),
        ('{"id": 1, "body": ["a"]}', "body: expected text"),
        (CLEAN + "7", "line 2: not a {...} object"),
        (f"[{CLEAN}, 7]", "item 2: not a {...} object"),
        (f"[\n{CLEAN},]", "line 3: not valid JSON"),
        ("id,body\n7,late", "line 1: not valid JSON"),
        ('{"a":' * 100_000, "nested too deeply"),
        ("[" * 100_000, "nested too deeply"),
        ("\n", "is empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_refused_with_the_line_and_the_cause(refusal, content, cause):
    assert cause in refusal(content, name="a.jsonl")


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.just("\u2028")),
    st.booleans(),
)
def test_any_text_is_read_as_it_was_written(read, text, escaped):
    line = json.dumps({"id": "1", "body": f"<{text}>"}, ensure_ascii=escaped)
    assert read(line, name="a.jsonl").documents[0].body == f"<{text}>"
