import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.documents import Article, Case, PastTicket
from deskhand.features.importer import files, reader

CLEAN = 'id,body,intent\n7,"退款, again",refund\n'
TICKET = PastTicket(id="7", body="退款, again", intent="refund")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nID;Body;INTENT\n7.0;退款, again;refund",
        "id\tbody\tintent\n7\t退款, again\trefund\n".encode("utf-16"),
        'Tickets, January\n\n,,\n id , body , intent ,\n\n7, "退款, again", refund ,\n,,,\n',
        '工单编号,问题描述,分类\n="7","退款, again",refund',
        'id,body,intent,customer_id\n7,"退款, again",refund,NULL',
        CLEAN * 2,
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content).documents == [TICKET]


def test_another_encoding_is_asked_for_and_then_read(read, refusal):
    assert "--encoding gb18030" in refusal(CLEAN.encode("gbk"))
    assert read(CLEAN.encode("gbk"), encoding="gb18030").documents == [TICKET]
    assert "no encoding called 'chinese-ish'" in refusal(CLEAN, encoding="chinese-ish")


@given(
    st.lists(st.text('ab ,;"\t|\n退'), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(read, texts, separator):
    rows = [(number, f"<{text}>") for number, text in enumerate(texts)]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([("id", "body"), *rows])
    assert [(int(it.id), it.body) for it in read(file.getvalue()).documents] == rows


def test_a_freshdesk_export_is_recognised(read):
    export = (
        "\ufeffTicket ID,Subject,Description,Type,Group,Contact ID\r\n"
        '7,"Late, again",Where is it?,Delivery,Support,42\r\n8,Only a subject,,,,\r\n'
    )
    result = read(export)
    assert result.documents == [
        PastTicket(
            id=7, subject="Late, again", body="Where is it?", intent="Delivery", customer_id=42
        ),
        PastTicket(id=8, body="Only a subject"),
    ]
    assert (result.ignored_fields, "body=Description" in result.notes[0]) == ({"Group"}, True)


def test_a_jira_ticket_is_resolved_by_the_last_comment_that_is_not_the_reporter_s(read):
    export = (
        "Summary,Issue key,Issue id,Resolution,Reporter Id,Description,Comment,Comment,Comment\n"
        "VPN,IT-1,100,Done,ann,It drops,04/Jan/27 9:00 AM;bo;Which?,"
        "04/Jan/27 9:30 AM;bo;Update it; then restart.,05/Jan/27 8:00 AM;ann;Thanks\n"
        "Mouse,IT-2,101,Done,ann,It sticks,,,\n"
    )
    assert [(it.id, it.subject, it.resolution) for it in read(export).documents] == [
        ("IT-1", "VPN", "Update it; then restart."),
        ("IT-2", "Mouse", None),
    ]


def test_a_missing_column_lists_those_found_and_a_mapping_supplies_it(read, refusal):
    table = "Nr;Anliegen;Type\n7;Zu spät;Incident\n"
    assert "columns are: Nr, Anliegen, Type.\nSay which to read: --map body=" in refusal(table)
    columns = {"id": "nr", "body": "Anliegen", "intent": ""}
    assert read(table, columns=columns).documents == [PastTicket(id="7", body="Zu spät")]
    assert "no column 'Txt' to read body from" in refusal(table, columns={"body": "Txt"})
    assert "no field text" in refusal(table, columns={"text": "Anliegen"})


def test_a_ticket_with_no_text_column_can_be_read_from_its_subject(read):
    (ticket,) = read('\ufeffTicket ID,Subject\r\n7,"Late, again"').documents
    assert ticket == PastTicket(id="7", body="Late, again")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Id,Requester,Subject,Via\n1,Ann,Late,Mail", "Import Zendesk's JSON export"),
        ('id,body\n1,"two\nlines"\n2,', "file.csv, row 3 (line 4): body: it is empty"),
        ("id,body\n1,Late, again", "row 2: it has more cells than the header"),
        ('id,body\n1,"Late\n2,Lost\n3,Gone', "row 2: cannot read lines 2 to 4"),
        ("id,body\n1.23457E+17,Late", "id: a spreadsheet has rounded 1.23457E+17"),
        ("body,held\nLate,maybe", "held: 'maybe' is neither yes nor no"),
        (
            "id,body\n" + "".join(f"{n},\n" for n in range(25)),
            "row 21: body: it is empty\n... and 5",
        ),
        ("id,body\n", "is empty"),
        ("", "is empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_table_is_refused_with_the_row_and_the_cause(refusal, content, cause):
    assert cause in refusal(content)


def test_skipping_bad_rows_keeps_the_good_ones_and_names_every_other(read):
    result = read(CLEAN + "".join(f"e{n},,\n" for n in range(30)), skip_bad=True)
    assert (result.documents, len(result.skipped)) == ([TICKET], 30)
    assert "file.csv, row 32: body" in result.skipped[-1]


def test_rows_with_no_id_keep_theirs_when_the_file_is_sorted_extended_and_relabelled(read):
    before = read("text,category\nLate,a\nLost,b\n").documents
    after = read("text,category\nNew,a\nLost,c\nLate,a\nLate,d\n").documents
    assert [it.id for it in before] == [after[2].id, after[1].id]
    assert len({it.id for it in after}) == 4


def test_in_a_table_an_empty_cell_is_not_judged_and_none_is_a_verdict(read):
    table = "body,intent,articles\nA,refund,a; b\nB,None,\nC,,无\n"
    assert [it.expect.model_dump(mode="json") for it in read(table, Case).documents] == [
        {"intent": "refund", "articles": ["a", "b"]},
        {"intent": None},
        {"articles": []},
    ]
    history = read(table).documents
    assert [(it.intent, it.out_of_scope) for it in history[1:]] == [(None, True), (None, False)]


def test_an_intent_typed_in_another_case_is_the_same_intent(read):
    tickets = read("body,intent\nA,REFUND.\nB,Refund\nC,Refund").documents
    assert {it.intent for it in tickets} == {"Refund"}


def test_a_table_of_articles_may_have_html_bodies_and_drafts(read):
    table = "Question,Answer,Draft\nHow?,<ol><li>Press <b>OK</b></li></ol>,\nSoon?,Maybe,TRUE\n"
    (article,) = read(table, Article).documents
    assert (article.title, article.body) == ("How?", "1. Press **OK**")


def test_the_sheet_with_the_tickets_is_found_or_chosen(read, refusal, workbook):
    book = workbook(
        Empty=[],
        Notes=[["Exported on Monday"]],
        January=[["Tickets"], [], ["id", "body", "intent"], [7, "退款, again", "refund"]],
        February=[["id", "body"], [8, 404]],
    )
    result = read(book, name="a.xlsx")
    assert (result.documents, "February" in result.notes[0]) == ([TICKET], True)
    assert read(book, name="a.xlsx", sheet="February").documents == [PastTicket(id=8, body="404")]
    assert "Empty, Notes, January, February" in refusal(book, name="a.xlsx", sheet="March")


def test_a_bad_cell_is_named_by_the_row_that_excel_shows(refusal, workbook):
    book = workbook((4, 2), Data=[["id", "body"], [1234567890123456789, "Late"]])
    assert "sheet Data, row 6: id: a spreadsheet has rounded" in refusal(book, name="a.xlsx")


def test_what_is_too_large_or_no_spreadsheet_is_refused(refusal, workbook, monkeypatch):
    assert "as a spreadsheet" in refusal(CLEAN, name="a.xlsx")
    assert "Save it as one of: .csv" in refusal(CLEAN, name="a.numbers")
    vast = workbook(Data=[[None] * 16_000 + ["x"], *[[]] * 10_000, ["x"]])
    assert "limit" in refusal(vast, name="a.xlsx")

    monkeypatch.setattr(reader, "MAX_ROWS", 2)
    assert "limit of 2 rows" in refusal("body\na\nb\nc")

    monkeypatch.setattr(files, "MEGABYTE", 10)
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 100_000)
    assert "limit of 500 MB" in refusal(bomb.getvalue(), name="a.xlsx")


def test_a_helpdesks_html_becomes_text(read):
    content = "Subject,Description,Answer\nPot,<div>It broke&amp;leaks</div>,<p>Glue it.</p>\n"
    first, second = read(content + "Photo,<p><img src=a></p>,\n").documents
    assert (first.body, first.resolution, second.body) == ("It broke&leaks", "Glue it.", "Photo")
