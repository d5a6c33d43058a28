"""Detects the language of a text."""

import re
from functools import cache
from threading import Lock
from typing import Any

from deskhand.language.terms import HAN

SAMPLE = 400
SURE = 0.6
NOT_ENGLISH = 0.01
PLAINLY_ENGLISH = 0.1
"""A text needs no model if more than this share of its words are in `_ONLY_ENGLISH`."""

_HAN = re.compile(f"[{HAN}]")
_KANA_OR_HANGUL = re.compile("[\u3041-\u3096\u30a1-\u30fa\uac00-\ud7af]")
_WORD = re.compile(f"[^\\W\\d_{HAN}]+")
_NOT_PROSE = re.compile(r"(?<!\S)\S*[\d/@_\\<=]\S*", re.ASCII)
# Common in English, and in none of the other languages that are known. So not "a", "in" or "was".
_ONLY_ENGLISH = frozenset(
    """
    about after and any been before but can cannot could did does from get got has how if it just
    much my need not our please should some than thank thanks that the their them there they this
    what when where which who why with would you your
    """.split()  # noqa: SIM905
)
# Leaving out near relatives of English, such as Nigerian Pidgin, keeps short texts English.
_KNOWN = "ar bg cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi"
_LOADING = Lock()


def language_of(text: str) -> str:
    """Return the ISO 639 code of a text's language. A text too short to tell is English.

    Chinese tickets quote English errors and product names, so a third of the words is enough.
    """
    sample = text[:SAMPLE]
    han = len(_HAN.findall(sample))
    prose = _NOT_PROSE.sub(" ", sample)
    words = _WORD.findall(prose)
    if han and han >= 0.8 * len(words) and not _KANA_OR_HANGUL.search(sample):
        return "zh"
    if (prose.isascii() and len(prose.split()) <= 2) or (not han and _is_plainly_english(words)):
        return "en"
    with _LOADING:
        identifier = _identifier()
    chances = dict(identifier.rank(prose))
    likeliest = max(chances, key=chances.__getitem__)
    return str(likeliest) if chances[likeliest] >= SURE or chances["en"] < NOT_ENGLISH else "en"


def _is_plainly_english(words: list[str]) -> bool:
    """Return whether both halves are English, since a ticket may quote an English error."""
    telling, half = [word.lower() in _ONLY_ENGLISH for word in words], len(words) // 2
    least = min(sum(telling[:half]), sum(telling[half:]))
    return least > PLAINLY_ENGLISH * half and all(map(str.isascii, words))


@cache
def _identifier() -> Any:
    """Load the model at its first use. It takes 50 MB, and some services never need it."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    whole = LanguageIdentifier.from_model_file(MODEL_FILE)
    whole.set_languages(_KNOWN.split())
    # A new one, because `whole` keeps the weights of all the other languages.
    parts = whole.nb_ptc, whole.nb_pc, whole.nb_classes, whole.tk_nextmove, whole.tk_output
    return LanguageIdentifier(*parts, norm_probs=True, tk_row=whole.tk_row)
