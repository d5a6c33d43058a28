"""Who may read an imported article. The exports here are model-written."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.contracts.documents import Article
from deskhand.features.importer import BadFile, read_documents

RESTRICTING = [
    *("category: Internal runbooks", "Section: Staff handbook", "栏目: 客服话术"),
    *("Reading permission: staff", "can_read: itil", "备注: 不要发给客户"),
    *("internal: true", "private: yes", "isInternal: 1", "STAFFONLY: Y", "Agents only: x"),
    *("published: false", "public: no", "is_active: 0", "hidden: on", "archived: TRUE"),
    *("visibility: staff", "access: Signed-in users", "status: archived", "state: not published"),
    *("audience: Agents and customers", "Viewable by: admins", "Who can see this: employees"),
    *("Customer-facing: no", "Hide from customers: yes", "Do not publish: yes", "roles: tier2"),
    *("login_required: true", "user_segment_id: 360001", "password: letmein", "Internal: staff"),
    *("deleted_at: 2020-01-31", "expiryDate: 2020-01-31", "classification: Confidential"),
    *(
        "Type: Internal FAQ > Billing",
        "tags: staff-only",
        "Notes: do not share with customers",
        "For: agents",
    ),
    *("内部: 是", "是否公开: 否", "可见范围: 仅内部员工", "状态: 已下架", "仅客服可见: √"),
    *("对外展示: 否", "权限: 登录用户", "密级: 机密", "发布状态: 未发布", "分类: 内部资料"),
]
OPEN = [
    "role: shopper",
    *("audience: public", "internal: false", "public: true", "visibility: Everyone"),
    *("Agents only: no", "可见范围: 所有人", "是否内部: 否", "Internal/External: External"),
]
SILENT = [
    *("status: stable", "Needs translation: no", "keywords: private"),
    *("Plan: Team", "Area: Login", "published_time: Jan 2020", "审核状态: 已通过"),
    *("status: published", "published: 2020-01-31", "draft: false", "状态: 已发布", "hidden: no"),
    *("Internal notes: ask Ann", "internal_id: 7", "Published by: admin", "Agent: Ann"),
    *("category: Offline", "tags: private browsing", "hide_title: true", "toc: true", "weight: 1"),
    *("author: Staff", "访问量: 31", "置顶: 是", "发布人: 小王", "comment_status: closed"),
]
UNCLEAR = [
    *("Owner only: yes", "Knowledge base: IT Internal"),
    *("visibility: partners", "status: 3", "access: tier 2", "internal: maybe", "audience: yes"),
    *(
        "可见范围: 华东区",
        "Kundensichtbar: no",
        "Tier 2: yes",
        "is_wholesale: 1",
        "是否给经销商: 是",
    ),
    *("Hidden from: customers", "visibility: public to resellers", "Safe outside staff: no"),
]


def forms(*lines):
    """The same article with these fields, as each kind of file that has fields."""
    fields = dict(line.split(": ") for line in lines)
    row = {"id": "a", "title": "T", "body": "B"} | fields
    toml = "".join(f'"{name}" = "{value}"\n' for name, value in fields.items())
    return {
        "a.md": "---\n" + "\n".join(lines) + "\n---\nB",
        "a.markdown": f"+++\n{toml}+++\nB",
        "a.csv": f"{','.join(row)}\n{','.join(row.values())}",
        "a.json": json.dumps(row),
    }


@pytest.mark.parametrize(
    ("line", "stated"),
    [
        *((line, "internal") for line in RESTRICTING),
        *((line, "public") for line in OPEN),
        *((line, None) for line in SILENT),
    ],
)
def test_a_field_means_the_same_in_every_kind_of_file(read, line, stated):
    for name, content in forms(line).items():
        (article,) = read(content, Article, name).documents
        assert article.model_dump(exclude_unset=True).get("audience") == stated, name


@pytest.mark.parametrize("line", UNCLEAR)
def test_what_is_not_understood_is_a_problem_until_it_is_ignored(read, refusal, line):
    field = line.split(": ")[0]
    for name, content in forms(line).items():
        assert f'--ignore "{field}"' in refusal(content, Article, name)
        assert read(content, Article, name, ignored=[field]).documents[0].is_public


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(OPEN + SILENT + UNCLEAR), max_size=3), st.sampled_from(RESTRICTING))
def test_no_other_field_makes_a_restricted_article_public(read, others, line):
    try:
        reading = read(forms(*others, line)["a.json"], Article, "a.json")
    except BadFile:
        assert set(others) & set(UNCLEAR)
    else:
        assert not reading.documents[0].is_public


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "+++\npublished = false\n+++\nB"),
        ("a.md", "---\nparams:\n  private: true\n---\nB"),
        ("a.md", "---\ntags: [billing, internal]\n---\nB"),
        ("a.md", "---\ninternal:true\n---\nB"),
        ("a.md", "---\n内部：是\n---\nB"),
        ("a.md", "---\ntitle: T\ninternal: true\nB"),
        ("a.md", "# [Internal] Discounts\nB"),
        ("a.md", "# 折扣\n**内部资料，请勿外传**\n\nB"),
        ("a.txt", "---\nprivate: true\n---\nB"),
        ("a.txt", "Discounts\nAudience: staff\n\nB"),
        ("a.html", '<meta name="visibility" content="staff"><p>B'),
        ("a.html", '<meta name="audience" content="agents"><meta name="audience" content="all">B'),
        ("a.html", '<meta name="internal"><p>B'),
        ("a.html", "---\ninternal: true\n---\n<p>B"),
    ],
)
def test_a_page_is_internal_however_it_is_marked(read, name, content):
    assert not read(content, Article, name).documents[0].is_public


def test_a_folder_called_internal_holds_internal_articles_unless_they_say_otherwise(tmp_path):
    (tmp_path / "Internal").mkdir()
    (tmp_path / "Internal/a.md").write_text("B")
    (tmp_path / "Internal/b.md").write_text("---\naudience: public\n---\nB")
    assert [it.is_public for it in read_documents(tmp_path, Article).documents] == [False, True]


@pytest.mark.parametrize(
    ("column", "cells"),
    [("Public", ["x", ""]), ("published_at", ["2020-01-31", ""]), ("Tier", ["public", "staff"])],
)
def test_the_rest_of_a_column_shows_what_a_cell_means(read, workbook, column, cells):
    book = workbook(Sheet=[["title", "body", column], ["A", "B", cells[0]], ["C", "D", cells[1]]])
    assert [it.is_public for it in read(book, Article, "a.xlsx").documents] == [True, False]


def test_a_flag_of_unknown_meaning_can_be_mapped_either_way(read, refusal):
    table = "title,body,Tier 2\nA,B,1\nC,D,0"
    assert "row 3: Tier 2: cannot tell" in refusal(table, Article)
    for field, public in (("internal", [False, True]), ("public", [True, False])):
        articles = read(table, Article, columns={field: "tier 2"}).documents
        assert [it.is_public for it in articles] == public


def test_drafts_and_skipped_rows_are_withheld(read):
    table = "id,title,body,status\n1,A,B,live\n2,C,D,Draft\n3,E,F,odd\n1,A,Next,draft"
    reading = read(table, Article, skip_bad=True)
    assert ([it.id for it in reading.documents], reading.withheld) == (["1"], ["2", "3"])


def test_a_zendesk_export_keeps_its_pages_links_and_restrictions(read):
    usual = {
        "title": "T",
        "name": "T",
        "body": "<p>B</p>",
        "author_id": 1,
        "position": 0,
        "url": "https://a.example/api/1.json",
        "html_url": "https://a.example/hc/1",
        "comments_disabled": True,
        "draft": False,
        "promoted": False,
        "outdated": False,
        "vote_sum": 1,
        "vote_count": 0,
        "section_id": 3,
        "source_locale": "en-us",
        "permission_group_id": 9,
        "label_names": ["billing"],
        "content_tag_ids": [],
        "user_segment_id": None,
        "user_segment_ids": [],
        "edited_at": "2020-01-31T00:00:00Z",
    }
    changes = [{}, {"user_segment_id": 7}, {"user_segment_ids": [7, 8]}, {"draft": True}]
    articles = [usual | change | {"id": number} for number, change in enumerate(changes)]
    export = {"articles": articles, "next_page": "https://a.example/api?page=2"}
    reading = read(json.dumps(export), Article, "a.json")
    assert [it.is_public for it in reading.documents] == [True, False, False]
    assert reading.documents[0].url == "https://a.example/hc/1"
    assert "one page of an export" in reading.notes[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"status": 2, "type": 1, "agent_id": 5, "folder_id": 3, "thumbs_up": 0, "hits": 1},
        {"state": "published", "type": "article", "translated_content": {"fr": {"state": "draft"}}},
        {"status": "published", "hasDraft": True, "viewCount": 1, "lastPublishedAt": "2020-01-31"},
        {"status": "publish", "ping_status": "open", "sticky": False, "post_password": ""},
        {"PublishStatus": "Online", "IsVisibleInPkb": True, "IsVisibleInPrm": False},
        {"sidebar_position": 1, "hide_table_of_contents": True, "ShowReadingTime": False},
    ],
)
def test_an_ordinary_export_of_a_published_article_is_public(read, fields):
    content = json.dumps({"id": 1, "title": "T", "body": "B"} | fields)
    assert read(content, Article, "a.json").documents[0].is_public


def test_a_page_s_instructions_to_browsers_are_no_fields(read):
    page = (
        '<meta name="mobile-web-app-capable" content="yes"><meta name="robots" content="all">'
        '<meta name="apple-mobile-web-app-status-bar-style" content="black">'
        '<meta property="article:published_time" content="2020-01-31T09:00:00Z"><p>B'
    )
    reading = read(page, Article, "a.html")
    assert (reading.documents[0].is_public, reading.ignored_fields) == (True, set())


@pytest.mark.parametrize(
    ("front", "stated"),
    [
        ("title: T", {}),
        ("url:\nintents:", {}),
        ("url: null\nintents: []", {"url": None, "intents": ()}),
    ],
)
def test_front_matter_can_state_that_there_is_no_link_or_intent(read, front, stated):
    (article,) = read(f"---\n{front}\n---\nB", Article, "a.md").documents
    assert article.model_dump(exclude_unset=True, include={"url", "intents"}) == stated


def test_a_column_of_regions_is_no_audience_because_one_is_all(read):
    articles = read("title,body,Region\nA,B,All\nC,D,EU", Article).documents
    assert [it.is_public for it in articles] == [True, True]


@pytest.mark.parametrize(
    "body",
    [
        "Set this:\n\n```toml\ninternal = true\n```",
        "1. Set this:\n\n   ~~~\n   draft: true\n   ~~~",
        "Set this:\n\n    visibility: private",
        "```yaml\nprivate: true\n```",
    ],
)
def test_a_code_sample_says_nothing_of_the_audience(read, body):
    (article,) = read(f"# Settings\n\n{body}", Article, "a.md").documents
    assert article.is_public


@pytest.mark.parametrize("body", ["```\nAudience: staff\n```", "```sh\nls\n```\nAudience: staff"])
def test_a_label_outside_a_sample_makes_the_article_internal_and_the_note_names_it(read, body):
    found = read(f"# Settings\n\n{body}", Article, "runbook.md")
    assert not found.documents[0].is_public
    assert "Internal: 1. Marked so in the opening lines: runbook." in found.notes
