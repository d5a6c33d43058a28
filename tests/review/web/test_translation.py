from string import Formatter
from typing import get_args

import pytest
from babel.messages.extract import extract_from_dir

from deskhand.contracts.enums import HandoffReason, Performative, Stage, Status
from deskhand.contracts.payloads import Payload
from deskhand.features.accounts import AccountRefusal
from deskhand.features.tickets import UnknownTicket
from deskhand.features.tickets.action_consistency import NOT_AS_MADE, NOT_MADE
from deskhand.features.tickets.decisions import CHANGED, UNFILLED
from deskhand.features.tickets.service import (
    ALREADY_DECIDED,
    NOW_INTERNAL,
    TAKEN_OVER,
    WITHDRAWN,
    WRITTEN_AGAIN,
)
from deskhand_review.web.labels import MESSAGES, NAMES, REASONS
from deskhand_review.web.translation import CATALOGS, Translator, catalog, choose_language

SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
FROM_LIBRARIES = {
    *(refusal.message for refusal in AccountRefusal.__subclasses__()),
    *(str(UnknownTicket()), CHANGED, ALREADY_DECIDED, NOW_INTERNAL, TAKEN_OVER, WRITTEN_AGAIN),
    *(NOT_AS_MADE, NOT_MADE, UNFILLED, WITHDRAWN),
}


def texts():
    """A text with a plural is known by its singular."""
    found = extract_from_dir(CATALOGS.parent, SOURCES, {"**.html": {"silent": "false"}})
    marked = {text if isinstance(text, str) else text[0] for _, _, text, _, _ in found}
    return marked | FROM_LIBRARIES


def values(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_text_has_a_translation_that_takes_the_same_values():
    chinese, english = catalog("zh"), texts()
    assert sorted(english - chinese.keys()) == []
    assert [text for text in english if values(text) != values(chinese[text])] == []


def test_every_reason_state_and_kind_of_message_has_its_words():
    assert set(HandoffReason) - REASONS.keys() == set()
    assert {*HandoffReason, *Performative, *Stage, *Status} - NAMES.keys() == set()
    kinds = {payload.model_fields["kind"].default for payload in get_args(get_args(Payload)[0])}
    assert kinds - MESSAGES.keys() == set()


def test_a_number_chooses_the_form_in_english_only():
    forms = ("{count} ticket", "{count} tickets")
    assert [Translator("en").ngettext(*forms, n) for n in (1, 1200)] == [
        "1 ticket",
        "1,200 tickets",
    ]


@pytest.mark.parametrize(
    ("chosen", "header", "language"),
    [
        (None, "zh-CN,zh;q=0.9,en;q=0.8", "zh"),
        (None, "de, en-GB;q=0.8, zh;q=0.5", "en"),
        (None, "fr, ZH;q=0.5", "zh"),
        ("en", "zh-TW", "en"),
        ("../zh", ";;,", "en"),
    ],
)
def test_the_readers_choice_comes_before_the_browsers(chosen, header, language):
    assert choose_language(chosen, header) == language
