"""Which language a text is in."""

import re

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from deskhand.language.terms import HAN

SAMPLE = 400
SURE = 0.6
NOT_ENGLISH = 0.01

_HAN = re.compile(f"[{HAN}]")
_KANA_OR_HANGUL = re.compile("[\u3041-\u3096\u30a1-\u30fa\uac00-\ud7af]")
_WORD = re.compile(f"[^\\W\\d_{HAN}]+")
_NOT_PROSE = re.compile(r"\S*[\d/@_\\<=]\S*", re.ASCII)
# Leaving out near relatives of English, such as Nigerian Pidgin, keeps short texts English.
_KNOWN = "ar bg cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi"
_IDENTIFIER = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
_IDENTIFIER.set_languages(_KNOWN.split())


def language_of(text: str) -> str:
    """An ISO 639 code. A text too short to tell is English.

    Chinese tickets quote English errors and product names, so a third of the words is enough.
    """
    sample = text[:SAMPLE]
    han = len(_HAN.findall(sample))
    prose = _NOT_PROSE.sub(" ", sample)
    if han and han >= 0.8 * len(_WORD.findall(prose)) and not _KANA_OR_HANGUL.search(sample):
        return "zh"
    if prose.isascii() and len(prose.split()) <= 2:
        return "en"
    chances = dict(_IDENTIFIER.rank(prose))
    likeliest = max(chances, key=chances.__getitem__)
    return str(likeliest) if chances[likeliest] >= SURE or chances["en"] < NOT_ENGLISH else "en"
