import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.documents import Article, PastTicket
from deskhand.importer import BadFile, read_documents

CLEAN = '{"id": "7", "body": "退款 late", "customer_id": "c"}\n'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "file.jsonl"

    def read(content, kind=PastTicket):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_documents(path, kind)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        "\r\n \r\n" + CLEAN.replace("\n", "\r\n"),
        CLEAN.strip(),
        CLEAN * 2,
        '{"ID": 7, " Body ": " 退款 late\\u0000", "Customer ID": "c", "Subject": ""}',
        '{"id": "7", "body": "退款 late", "customerId": "c"}',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content).documents == [PastTicket(id="7", body="退款 late", customer_id="c")]


def test_one_intent_needs_no_list_and_unused_fields_are_reported(read):
    reading = read('{"id": 1, "title": "T", "body": "B", "intents": "a", "views": 9}', Article)
    assert (reading.documents[0].intents, reading.ignored_fields) == (("a",), {"views"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + '\n{"id": "8"}', "line 3: body: Field required"),
        (CLEAN + '{"id": "8", "body": "cut', "line 2: not valid JSON"),
        (CLEAN + CLEAN.replace("late", "other"), "line 2: id: '7' is also on line 1"),
        ('{"id": 1, "body": "a", "Body": "b"}', "differ only in case"),
        (f"[{CLEAN.strip()}]", "is a JSON array"),
        (CLEAN + "7", "one whole {...} object on each line"),
        ("id,body\n7,late", "line 1: not valid JSON"),
        ('{"a":' * 100_000, "nested too deeply"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("\n", "is empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_refused_with_the_line_and_the_cause(read, content, cause):
    with pytest.raises(BadFile) as refusal:
        read(content)
    assert cause in str(refusal.value)


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.just("\u2028")),
    st.booleans(),
)
def test_any_text_is_read_as_it_was_written(read, text, escaped):
    line = json.dumps({"id": "1", "body": f"<{text}>"}, ensure_ascii=escaped)
    assert read(line).documents[0].body == f"<{text}>"
