"""Takes one customer's details out of a resolution, so that it can be offered to another.

What stays is decided by allow-lists. A link, code, number or name must be a public term or a
technical one. Where access, credit or delivery is at stake, so must every other word that stands
where a password could. A sentence that hands something over goes whole.
"""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from deskhand.language.privacy import issued_secrets, word_roles
from deskhand.language.privacy.masking import personal_details, to_half_width
from deskhand.language.privacy.names import name_spans
from deskhand.language.privacy.placeholders import PLACEHOLDER, PlaceholderKind
from deskhand.language.privacy.public_terms import (
    TERM,
    PublicTerms,
    common_terms,
    technical_words,
    term_key,
)
from deskhand.language.privacy.technical_terms import PAIRING_PINS, technical_spans
from deskhand.language.reply_templates import impersonal
from deskhand.language.terms import HAN, length

MIN_WORDS = 3
"""With less than this left around its placeholders, a resolution is of no use."""

_BREAK = re.compile(
    r"(\n\s*+(?:(?:[-*•]|\d{1,2}[.)]) )?|(?<=[。！？])[ \t]*+(?!\n)"
    r"|(?<=[^\d][.!?])(?<!\b[MDS][rst]\.)(?<!Mrs\.)(?<!No\.)(?<!Apt\.)(?<!e\.g\.)[ \t]++(?!\n)"
    r"|(?<=\d[.!?])(?<!^\d\.)[ \t]++(?=[A-Z]))"
)
_CLAUSE = re.compile(r"[^,;。.!?\s](?:[^,;。]*[^,;。.!?\s])?")
_UNIT = (
    r"(?:%|°|(?:(?:working|business|calendar) )?(?:second|sec|minute|min|hour|hr|day|week|month"
    r"|year|time|character|digit|device|item|step|bit|inch|inche|pixel|px|dpi|[kmgt]b|[kmg]?hz"
    r"|[kmg]bp|mah|[kcm]?m|k?g|ml|ms|[hvws]|kw|wh|fps|db|rpm|ppm|[ap]m|st|nd|rd|th)s?\b|[秒分天周年次位个台件米倍度寸瓦张页]|小时|毫[安米升]|厘米|公[斤里])"
)
_QUANTITY = re.compile(
    rf"\d{{1,3}}(?:[.,:]\d{{1,3}})?(?:[-~]\d{{1,3}})?[ -]?{_UNIT}"
    r"|\d{4} ?(?:[kmg]b|mah|px|dpi|ms)\b",
    re.IGNORECASE,
)
_SMALL = re.compile(r"\d\d?(?::\d\d)?|v?\d{1,3}(?:\.(?:\d\d?|x)){1,2}(?:esr)?|F\d\d?")
_SPELLED = re.compile(
    r"(?<![\w.])\d\d?(?:[ ,–-]{1,3}\d\d?){2,}(?!\w)|(?<![\w.])\d\d \d\d(?!\w)"
    r"|\b(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|[a-z])\b[ ,-]{0,2}){4,}(?<=\w)"
    r"|[零〇一二三四五六七八九幺]{4,}",
    re.IGNORECASE,
)
_PLAIN_LINK = re.compile(r"[a-z\d.-]+(?:/[a-z]{1,20}(?:[-_.][a-zA-Z]{1,20})*)*(?:#[a-z_-]+)?")
_SURNAME = re.compile(r" [A-Z][a-z]+\b")
_HAN = re.compile(f"[{HAN}]")


class _Span(NamedTuple):
    start: int
    end: int
    kind: PlaceholderKind


def redact_resolution(
    resolution: str,
    question: str,
    language: str,
    public_terms: PublicTerms,
    asked: Set[str] = frozenset(),
) -> str | None:
    """Return the resolution with placeholders for its details, or None if little else is left.

    `question` is what the resolution answered. It tells what is at stake, and which hosts and
    contacts are its customer's. `asked` has the keys of terms that the new customer wrote, which
    tell that customer nothing new.
    """
    text = impersonal(resolution)
    sensitive = issued_secrets.is_sensitive(f"{question}\n{text}")
    whole = PlaceholderKind.DETAILS.placeholder(language)
    parts, announced = _BREAK.split(text), False
    for position in range(0, len(parts), 2):
        sentence = parts[position]
        plain = PLACEHOLDER.sub(lambda found: "\0" * len(found[0]), to_half_width(sentence))
        spans = list(_Sentence(plain, question, public_terms, asked, sensitive).details())
        is_value = announced and not _is_instruction(plain, spans)
        if sentence and is_value:
            spans = [_Span(0, len(sentence), PlaceholderKind.DETAILS)]
        parts[position] = _with_placeholders(sentence, spans, language)
        # An address goes on for several lines, up to an empty one.
        runs_on = is_value and parts[position + 1 : position + 2] == ["\n"]
        announced = runs_on or issued_secrets.announces_a_value(plain)
    text = re.sub(rf"({re.escape(whole)})(?:[\s,，]*+\1)+", r"\1", "".join(parts))
    left = PLACEHOLDER.sub("", text)
    return text if left == text or length(left) >= MIN_WORDS else None


def _is_instruction(sentence: str, spans: list[_Span]) -> bool:
    """Return whether it is a whole sentence of known words, and so no value even after a colon."""
    return not spans and length(sentence) > 5 and sentence.endswith((".", "。"))


def _with_placeholders(sentence: str, spans: list[_Span], language: str) -> str:
    """Replace the spans. Those that overlap, or have only a space between, get one placeholder."""
    parts, position = list[str](), 0
    for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not parts or sentence[position:start].strip():
            parts += [sentence[position:start], kind.placeholder(language)]
        position = max(position, end)
    return "".join([*parts, sentence[position:]])


class _Sentence:
    """Finds the details in one sentence of a resolution."""

    def __init__(
        self, text: str, question: str, public_terms: PublicTerms, asked: Set[str], sensitive: bool
    ) -> None:
        self._text = text
        self._question = question
        self._mentions_a_secret = issued_secrets.mentions_a_secret(text)
        self._is_sensitive_itself = issued_secrets.is_sensitive(text)
        self._asked = asked
        self._vocabulary = public_terms
        self._sensitive = sensitive
        self._is_chinese = _HAN.search(text) is not None

    def details(self) -> Iterator[_Span]:
        text, public_terms = self._text, self._vocabulary
        technical = set(
            technical_spans(text, public_terms, self._question, sensitive=self._is_sensitive_itself)
        )
        if self._is_wholly_private({text[start:end] for start, end in technical}):
            yield _Span(0, len(text), PlaceholderKind.DETAILS)
            return
        decided = bytearray(len(text))
        for start, end in technical:
            decided[start:end] = b"\1" * (end - start)
        for detail in personal_details(text):
            decided[detail.start : detail.end] = b"\1" * len(detail.text)
            if (
                detail.value not in public_terms.public
                and (detail.start, detail.end) not in technical
            ):
                yield _Span(detail.start, detail.end, PlaceholderKind.CONTACT)
        for start, end in name_spans(text, public_terms):
            decided[start:end] = b"\1" * (end - start)
            yield _Span(start, end, PlaceholderKind.NAME)
        yield from (
            _Span(*found.span(), PlaceholderKind.NUMBER) for found in _SPELLED.finditer(text)
        )
        unknown = bytearray(len(text))
        for term in TERM.finditer(text):
            if not all(decided[term.start() : term.end()]) and (
                kind := self._placeholder_for(term)
            ):
                unknown[term.start()] = kind is PlaceholderKind.DETAILS
                surname = _SURNAME.match(text, term.end()) if kind is PlaceholderKind.NAME else None
                yield _Span(term.start(), (surname or term).end(), kind)
        for clause in _CLAUSE.finditer(text):  # a passphrase has known words too
            if any(unknown[clause.start() : clause.end()]):
                yield _Span(*clause.span(), PlaceholderKind.DETAILS)

    def _is_wholly_private(self, technical: Set[str]) -> bool:
        """Return whether the sentence gives a secret or an address, or is about private life."""
        text, public_terms = self._text, self._vocabulary
        values = [
            it for it in issued_secrets.stated_secrets(text) if it not in technical & PAIRING_PINS
        ]
        values += (
            value
            for value in issued_secrets.implied_secrets(text)
            if not (term_key(value) in technical_words() or _QUANTITY.fullmatch(value))
            and not (value in technical and "." in value)
            and (
                self._sensitive
                or (value.islower() and not public_terms.is_general(term_key(value)))
            )
        )
        entered = issued_secrets.entered_in_chinese(text) if self._sensitive else ()
        if not all(map(public_terms.is_published, entered)):
            return True
        is_personal = issued_secrets.has_address(text) or issued_secrets.is_about_private_life(text)
        return is_personal or not all(map(self._is_public_value, values))

    def _is_public_value(self, value: str) -> bool:
        """Return whether the value is a published code or a quantity.

        A published word is not enough: an article may have a password's word by chance.
        """
        is_code = not (value.isdigit() or value.istitle() or (value.isalpha() and value.islower()))
        is_published = is_code and self._vocabulary.is_published(term_key(value))
        is_quantity = len(value) <= 2 and _QUANTITY.search(self._text) and value.isdigit()
        return is_published or value.startswith("\0") or bool(is_quantity)

    def _was_asked(self, term: str) -> bool:
        """Return whether the new customer wrote the term, and it can be no guess at a secret."""
        could_be_guess = self._is_sensitive_itself or term.isdigit()
        is_known = term_key(term) in self._asked and not self._vocabulary.is_internal(
            term_key(term)
        )
        return is_known and not could_be_guess

    def _placeholder_for(self, term: re.Match[str]) -> PlaceholderKind | None:
        text, public_terms = term[0], self._vocabulary
        if self._was_asked(text):
            return None
        if term["link"]:
            is_general = _PLAIN_LINK.fullmatch(term_key(text)) and public_terms.is_general(
                term_key(text)
            )
            return (
                None
                if is_general or public_terms.is_published(term_key(text))
                else PlaceholderKind.LINK
            )
        if any(character.isdigit() for character in text):
            return None if self._is_general_number(term) else PlaceholderKind.NUMBER
        if text.isupper() and len(text) > 4:
            is_word = term_key(text) in common_terms() and not self._sensitive
            return None if is_word or text in public_terms.public else PlaceholderKind.NUMBER
        if public_terms.is_general(term_key(text)):
            return None
        words = re.split(r"[-/+]", text)
        if self._sensitive and len(words) > 2 and "/" not in text:
            return PlaceholderKind.NUMBER
        return next(filter(None, (self._placeholder_for_word(word, term) for word in words)), None)

    def _placeholder_for_word(self, word: str, term: re.Match[str]) -> PlaceholderKind | None:
        public_terms = self._vocabulary
        if len(word) < 2 or public_terms.is_general(term_key(word)):
            return None
        if public_terms.is_internal(term_key(word)) or not re.fullmatch(
            r"[^\W_]+(?:['’]\w\w?)?", word
        ):
            return PlaceholderKind.NUMBER
        if word.isupper():
            return PlaceholderKind.NUMBER if self._sensitive else None
        if not word.islower():
            is_plain = word.istitle() and word_roles.opens_sentence(term, sensitive=self._sensitive)
            return None if is_plain or word_roles.is_label(term) else PlaceholderKind.NAME
        could_be_secret = self._sensitive and (
            self._mentions_a_secret or not word_roles.is_prose(term)
        )
        return PlaceholderKind.DETAILS if could_be_secret or self._is_chinese else None

    def _is_general_number(self, term: re.Match[str]) -> bool:
        text, public_terms, start = term[0], self._vocabulary, term.start()
        quantity = _QUANTITY.match(self._text, start)
        if (quantity and quantity.end() >= term.end()) or _SMALL.fullmatch(text):
            return True
        if public_terms.is_internal(term_key(text)):
            return False
        if self._sensitive:  # an article's year or price may be somebody's PIN
            return public_terms.is_published(term_key(text)) and not (
                text.isdigit() and len(text) <= 6
            )
        is_short = sum(map(str.isdigit, text)) <= 3
        return (public_terms.is_general if is_short else public_terms.is_published)(term_key(text))
