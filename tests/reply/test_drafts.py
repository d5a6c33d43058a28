import re

import pytest

from deskhand.contracts.facts import Passage
from deskhand.contracts.payloads import DraftReply
from deskhand.language.articles.quotation import PlainArticle
from deskhand_reply.drafts import from_template
from deskhand_reply.omissions import find_omission
from tests.builders import candidate, inquiry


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


def test_markdown_from_another_agent_is_rendered_and_its_cut_list_is_joined():
    texts = ("1. Open the **lid**.", "2. Pull the [tab](/tab).", "3. Close it.")
    passages = tuple(Passage(heading="Ink", text=text) for text in texts)
    text = write("en", candidate(passages=passages, best=1, url="https://a.example/x")).text
    assert "Ink\n1. Open the lid.\n2. Pull the tab (https://a.example/tab).\n3. Close it." in text


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("Open the lid. Pull out the cartridge. Never touch the fuser.", None),
        ("Open the lid. Never touch the fuser.", "Pull out the old cartridge"),
        ("Open the lid. Pull out the old cartridge.", "Never touch the fuser"),
        ("Here is what to do:", "lead-in"),
    ],
)
def test_a_models_reply_may_reword_steps_and_warnings_but_not_leave_one_out(body, problem):
    article = "1. Open the lid.\n2. Pull out the old cartridge.\n\nNever touch the fuser."
    found = find_omission(body, PlainArticle(article, None).excerpt(0))
    assert problem in found if problem else found is None
