"""The console's languages. Texts are written in English, and looked up in gettext catalogs."""

from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po

LANGUAGES = {"en": "English", "zh": "中文"}
CATALOGS = Path(__file__).parents[1] / "locale"


def N_(text: str) -> str:  # noqa: N802
    """Mark a text that is translated later, once the reader is known."""
    return text


@cache
def catalog(language: str) -> dict[str, str]:
    """Return the translations from every .po file in the language's folder.

    Chinese has one form for any number.
    """
    texts = {}
    for path in sorted((CATALOGS / language).glob("*.po")):
        with path.open("rb") as file:
            for message in read_po(file):
                if message.id and message.string:
                    texts[_first(message.id)] = _first(message.string)
    return texts


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[0]


class Translator:
    """Translates into plain text, which a template escapes like any other.

    Values go in `{braces}`.
    """

    def __init__(self, language: str) -> None:
        self.language = language

    def gettext(self, text: str, /, **values: object) -> str:
        translated = catalog(self.language).get(text, text)
        return translated.format(**values) if values else translated

    def ngettext(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        """Translate a text with a plural. The number is the value `{count}`."""
        text = catalog(self.language).get(singular, singular if count == 1 else plural)
        return text.format(count=f"{count:,}", **values)


def choose_language(chosen: str | None, accept_language: str) -> str:
    """Return the reader's choice, or else the browser's first language that we have."""
    asked = (
        tag.strip().lower().replace(";", "-").split("-")[0] for tag in accept_language.split(",")
    )
    return next((language for language in (chosen, *asked) if language in LANGUAGES), "en") or "en"
