import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.facts import Passage
from deskhand.contracts.payloads import DraftReply
from deskhand.language.plain import plain_lines
from deskhand.services.reply.drafts import from_template
from deskhand.services.reply.excerpt import excerpt
from tests.builders import candidate, inquiry

SOLUTION = "Restart the printer, wait for the green light, and then print the page from the menu."


def quote(*sections, best=0, question=""):
    pairs = [s if isinstance(s, tuple) else ("", s) for s in sections]
    return excerpt(
        [Passage(heading=h or None, text=text) for h, text in pairs],
        best,
        question,
        "https://a.example/help/x",
    )


def write(language, evidence):
    return from_template(DraftReply(inquiry=inquiry(), language=language, evidence=evidence))


def test_a_draft_names_links_and_cites_its_article():
    written = write("en", candidate(title="Tracking {x}", url="https://shop.example/t"))
    assert (
        "“Tracking {x}”:\n\nFollow the link.\n\nFull article: https://shop.example/t"
        in written.text
    )
    assert (written.citations, written.language) == (("tracking",), "en")


def test_a_chinese_ticket_gets_a_wholly_chinese_draft():
    written = write("zh", candidate(title="物流", text="请点击链接。", language="zh"))
    assert (written.language, re.search("[A-Za-z]", written.text)) == ("zh", None)


def test_a_draft_that_quotes_another_language_says_so():
    assert write("zh", candidate()).language is None


@pytest.mark.parametrize(
    "resolution",
    ["> Maria wrote this\nHi Maria, Reset it.\nKind regards,\nMaria", "Maria您好，Reset it."],
)
def test_a_past_reply_loses_the_names_around_it(resolution):
    text = write("en", candidate(source="history", title="Maria's order", text=resolution)).text
    assert ("\n\nReset it.\n\n" in text, "Maria" in text) == (True, False)


@pytest.mark.parametrize(
    ("markup", "plain"),
    [
        (
            "Open **Settings** at [home](https://a.example).",
            "Open Settings at home (https://a.example).",
        ),
        ("* One\n- ;\n\n![menu](m.png)\n\n* Two", "- One\n- Two"),
        ("| Port | 993 |\n|---|---|\n| Security | TLS |", "- Port: 993\n- Security: TLS"),
        ("| Zone | Slow | Fast |\n|--|--|--|\n| EU | | 12 |", "- EU: Fast 12"),
        (
            "[form](/f.pdf), [us](mailto:a@b.example)",
            "form (https://a.example/f.pdf), us (a@b.example)",
        ),
        ("Run:\n\nreboot\n\nAnd again:\n\nreboot",) * 2,
        ("{|\n|To:||Everyone\n|-\n|}", "- To: Everyone"),
        ("Click Save (see below). See the following screenshot:", "Click Save."),
        ("点击保存（如下图）。", "点击保存。"),
        ("Type `**a** <br>` and <order_id>", "Type **a** <br> and <order_id>"),
        ("```\nls | wc\n| x\n```", "ls | wc\n| x"),
    ],
)
def test_markup_becomes_plain_text(markup, plain):
    assert quote(markup) == plain


def test_an_introduction_runs_on_into_the_solution_and_stops_there():
    text = quote("This article is about printers.", ("Fix", SOLUTION), ("Ink", "Buy more."))
    assert text == f"This article is about printers.\n\nFix\n{SOLUTION}"


def test_steps_that_a_section_refers_back_to_come_with_it():
    later = f"Open Settings as above. {SOLUTION}"
    text = quote(("Open", "- Open Settings"), ("Ink", "- Buy more"), ("3. Then", later), best=2)
    assert text == f"Open\n- Open Settings\n\nThen\n{later}"


def test_a_long_section_ends_after_its_list_of_steps():
    steps = "\n\n".join(f"{n}. {SOLUTION}" for n in range(1, 21))
    assert quote(f"{steps}\n\nAn afterthought.").endswith(f"20. {SOLUTION}")


def test_a_list_that_was_cut_for_searching_is_quoted_whole_under_its_own_heading():
    pieces = [("2.4 GHz networks", f"{n}. {SOLUTION}") for n in (1, 2, 3)]
    lines = quote(*pieces, best=1).splitlines()
    assert lines == ["2.4 GHz networks", *(text for _, text in pieces)]


def test_a_long_table_keeps_the_rows_that_were_asked_about():
    rows = [f"| Action {n} | F{n} |" for n in range(40)]
    text = quote("\n".join([*rows, "| Print | Ctrl+P |"]), question="Key for printing?")
    assert ("- Print: Ctrl+P" in text, len(text.splitlines())) == (True, 6)


@given(st.text("ab12 \n|*`[]()!-<>:{}", min_size=1))
def test_a_quotation_is_never_empty_and_invents_no_character(text):
    quoted = quote(text)
    assert quoted
    assert set(quoted) <= set(text + "-:, https://a.example/help/x")


def test_emphasis_and_the_brackets_of_a_link_go_but_wildcards_stay():
    [line] = plain_lines(
        "Keep it *dry*, *包邮*. See <https://a.example>, *.tmp, a*b*c or 2 * 3 * 4."
    )
    assert line.text == "Keep it dry, 包邮. See https://a.example, *.tmp, a*b*c or 2 * 3 * 4."
