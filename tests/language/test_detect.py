import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.language.detect import language_of
from deskhand.language.terms import search_terms, words


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("vpn down", "en"),
        ("0x80004005", "en"),
        ("Double charge", "en"),
        ("impresora no conecta 0x80004005", "es"),
        ("The label on the box says 易碎 and it arrived broken", "en"),
        ("退款多久到账", "zh"),
        ("HP LaserJet 打印机连不上 error 0x80004005 https://shop.example/a/long/path", "zh"),
        ("Mein Drucker meldet seit gestern immer wieder diesen Fehler: cannot find the file", "de"),
        ("Can you help? Не могу войти в свой аккаунт", "ru"),
        ("注文した商品がまだ届きません", "ja"),
        ("Onde está a minha encomenda? Ainda não chegou.", "pt"),
    ],
)
def test_the_language_is_recognised(text, language):
    assert language_of(text) == language


def test_plain_english_and_chinese_load_no_model():
    program = (
        "import sys; from deskhand.language.detect import language_of\n"
        "print(*map(language_of, ['Where is my order?', '退款呢']), 'py3langid' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "en zh False\n"


def test_words_match_across_inflection_case_and_width():
    assert words("The printers are CONNECTING to ＷｉＦｉ") == words("printer connected wifi")


def test_chinese_needs_no_spaces():
    assert {"退款", "到账", "vpn"} <= set(words("请问我的退款多久到账VPN"))


@given(st.text(), st.text())
def test_a_text_has_the_terms_of_its_lines(first, second):
    assert set(search_terms(f"{first}\n{second}")) == {*search_terms(first), *search_terms(second)}
