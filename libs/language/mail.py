"""Finds a customer's own new words among quoted history and signatures.

The library's time grows faster than its input, so it only ever sees bounded pieces.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mailparser_reply import EmailMessage  # type: ignore[import-untyped]

MAX_LINES = 400
LONGEST_HEADER = 160
SIGNATURE_LINES = 8
SIGNATURE_WORDS = 8

_MAIL = EmailMessage("", languages=["en", "zh", "de", "es", "fr"], keep_hyphen_lists=True)
# The library misses these forms of the Chinese mail programs, and Outlook's rule.
_INTRODUCTION = re.compile(r".{0,60}\d{4}[年/-].*写道[:：]$")
_FORWARD = re.compile(r"-{3,} ?(?:原始邮件|回复的原邮件|original) ?-{3,}$|发件人[:：].*@", re.I)
_SIGN_OFF = re.compile(r"(?:发自|来自)我的.{1,20}$|(?:此致|敬礼|祝好|顺祝商祺)\W*$")
_SPEAKS = re.compile(
    r"[?？]|^p\.? ?s\b|\b(?:i|my|it|not|no|but|still|please|also)\b|[我不没吗请还又坏]|另外|麻烦"
    r"|(?-i:(?:^| )[a-z]{3,} [a-z]{3,}(?:[ .!]|$))",  # names and titles have capitals
    re.I,
)
_FIELD = re.compile(r"\w{2,10} ?[:：]")
_QUOTED_TWICE = re.compile(r">\s*>")
_GOES_ON = re.compile(r"[,，] ?[^\sA-Z]")


class Words(NamedTuple):
    text: str
    whole: bool
    """Nothing but markup was left out."""
    quoted: tuple[str, ...] = ()
    """The lines of the mail that this one answers. The customer may have written among them."""


def own_words(text: str) -> Words:
    """Answers between and below quoted lines are kept. If nothing would be left, all is."""
    if "\n" not in text:
        return Words(text, whole=True)
    lines = [line for raw in text.split("\n") if (line := raw.strip())]
    unquoted, history = _unquoted(lines[:MAX_LINES])
    own = _unsigned(unquoted)
    if not own or own == lines[:MAX_LINES]:
        return Words(text, whole=True)
    quoted = (*_unsigned(list(_without_headers(history))), *lines[MAX_LINES:])
    return Words("\n".join(own), whole=False, quoted=quoted)


def _unquoted(lines: list[str]) -> tuple[list[str], list[str]]:
    """Also returns the history. With no ">" it runs to the end: nothing tells where it stops."""
    own: list[str] = []
    quoted: list[str] = []
    place = 0
    while place < len(lines):
        if lines[place].startswith(">"):
            quoted.append(lines[place])
            place += 1
        elif length := _header_length(lines[place : place + 2]):
            if not "".join(lines[place + length : place + length + 1]).startswith(">"):
                break
            place += length
        else:
            own.append(lines[place])
            place += 1
    return own, quoted + lines[place:]


def _without_headers(history: list[str]) -> Iterator[str]:
    """A line such as "Subject: …" is part of a header only right below one."""
    latest = (line for line in history if not _QUOTED_TWICE.match(line))
    lines = [line for marked in latest if (line := marked.lstrip("> \t"))]
    place, in_header = 0, False
    while place < len(lines):
        length = _header_length(lines[place : place + 2])
        in_header = bool(length or (in_header and _FIELD.match(lines[place])))
        if not in_header:
            yield lines[place]
        place += length or 1


def _header_length(pair: list[str]) -> int:
    """How many of these lines introduce an earlier mail. A long introduction is wrapped."""
    first = pair[0]
    if len(first) > LONGEST_HEADER:
        return 0
    if _INTRODUCTION.match(first) or _FORWARD.match(first):
        return 1
    both = "\n".join(line[:LONGEST_HEADER] for line in pair)
    found = _MAIL.HEADER_REGEX.match(both)
    # "On the form I wrote:", and "From: London / To: Paris", are the customer's own.
    if found and re.search(r"@|\d{4}|\d:\d\d|^--", found[0]):
        return str(found[0]).count("\n") + 1
    return 0


def _unsigned(lines: list[str]) -> list[str]:
    """A sign-off counts only if no sentence follows it."""
    for place in range(max(1, len(lines) - SIGNATURE_LINES), len(lines)):
        line, below = lines[place], lines[place + 1 :]
        if len(line) <= LONGEST_HEADER and _signs_off(line) and not any(map(_speaks, below)):
            return lines[:place]
    return lines


def _signs_off(line: str) -> bool:
    if _SIGN_OFF.match(line):
        return True
    device = line.startswith(("Sent from my", "Get Outlook")) and len(line.split()) <= 6
    bare = len(line.split()) <= 3 and not _speaks(line) and not _GOES_ON.search(line)
    return (device or bare) and bool(_MAIL.SIGNATURE_REGEX.search(f".\n{line}\n"))


def _speaks(line: str) -> bool:
    return len(line.split()) > SIGNATURE_WORDS or bool(_SPEAKS.search(line))
