"""Splits a mail into its writer's lines and the earlier mail that it quotes or forwards.

The library's time grows faster than its input, so it only ever sees two short lines.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mailparser_reply import EmailMessage  # type: ignore[import-untyped]

LONGEST_HEADER = 160

PATTERNS = EmailMessage("", languages=["en", "zh", "de", "es", "fr"], keep_hyphen_lists=True)

_FORWARDS = re.compile(
    r"[-=_* ]*(?:begin forwarded message|forwarded (?:message|e-?mail)(?: from .*-)?"
    r"|(?:下面|以下)[是为]被?转发的?(?:邮件|信息)|转发的?原?(?:邮件|消息)(?:信息|内容)?"
    r"|weitergeleitete nachricht|message transféré|mensaje reenviado)[-=_*:： ]*",
    re.I,
)
_FORWARDS_IN_ONE_LINE = re.compile(
    r"-{2,20} ?(?:forwarded message|转发的?邮件) ?-{2,20} ?(?:from|发件人) ?[:：]"
    r".{0,1000}?(?:(?:subject|主题) ?[:：](?P<subject>.*))?",
    re.I,
)
"""Yahoo's plain text has the banner and all fields with no break between them."""
_ORIGINAL = re.compile(
    r"-{2,} ?(?:original(?: message| e-?mail)?|replied message|原始?(?:邮件|消息"
    r"|信息)|回复的原邮件)"
    r" ?-{2,}|原始邮件",
    re.I,
)
_WROTE = re.compile(r".{0,60}\d{4}[年/-].*写道[:：]")
_WROTE_IN_ANY_LANGUAGE = re.compile(r".{0,30}\d{4}.{0,12}\d:\d\d .*<\n?\S+@\S+>.{0,20}:$", re.M)
_SENDER = "from|发件人|寄件[人者]|von|de"
_SUBJECT = "subject|主 ?[题旨]|betreff|objet|asunto"
_OTHER_FIELDS = (
    "to|b?cc|date|sent|reply-to|importance|attachments?|organization|收件[人者]|抄 ?送人?|密送"
    "|(?:发送)?(?:时 ?间|日 ?期)|已发送|回复|附件|an|gesendet|datum|à|envoyé|para"
    "|enviado(?: el)?|fecha"
)
# Outlook sets the names in bold. NetEase puts them in a table, with no colon.
_FIELD = re.compile(
    rf"[|* ]*(?P<name>(?P<sender>{_SENDER})|(?P<subject>{_SUBJECT})|{_OTHER_FIELDS})"
    r"(?:[* ]*[:：|]|(?<=[^\0-\xff]) )[*\s]*(?P<value>.*)",
    re.I,
)
_ADDRESS_OR_TIME = re.compile(r"@|\d{4}|\d:\d\d")
_MARKS = re.compile(r"[>\s]*")


class MailHeader(NamedTuple):
    """The lines that introduce an earlier mail."""

    length: int
    forwards: bool = False
    """It says that the mail is forwarded. Outlook's and QQ's forwards look like their replies."""
    replies: bool = False
    """It has the form that only replies have: "On Monday, Ann wrote:"."""
    subject: str = ""


class MailParts(NamedTuple):
    """A mail's lines, divided into its writer's and those of earlier mail."""

    above: list[str]
    """The writer's lines before the earlier mail."""
    below: list[str]
    """The writer's lines between and after quoted ones."""
    earlier: list[str]
    """The earlier mail, header included, with one level of ">" taken off."""


def split(lines: Sequence[str]) -> MailParts:
    """Split stripped, non-blank lines. History with no ">" runs to the end of the mail."""
    parts, place = MailParts([], [], []), 0
    while place < len(lines):
        line = lines[place]
        if line.startswith(">"):
            parts.earlier.extend(filter(None, [line[1:].lstrip()]))
            place += 1
        elif header := header_at(lines, place):
            end = place + header.length
            if end < len(lines) and not lines[end].startswith(">"):
                end = len(lines)
            parts.earlier.extend(lines[place:end])
            place = end
        else:
            (parts.below if parts.earlier else parts.above).append(line)
            place += 1
    return parts


def header_at(lines: Sequence[str], start: int) -> MailHeader | None:
    """Return the header that begins at this line, if one does."""
    first = lines[start]
    if run_on := _FORWARDS_IN_ONE_LINE.fullmatch(first):
        return MailHeader(1, forwards=True, subject=(run_on["subject"] or "").strip())
    if len(first) > LONGEST_HEADER:
        return None
    forwards = bool(_FORWARDS.fullmatch(first))
    if forwards or _ORIGINAL.fullmatch(first):
        fields = _fields(lines, start + 1)
        return MailHeader(1 + len(fields), forwards=forwards, subject=_subject(fields))
    if fields := _fields(lines, start):
        # "From: London / To: Paris" is the customer's own, and so is a date below it.
        senders = [field["value"] for field in fields if field and field["sender"]]
        whole = _subject(fields) and _ADDRESS_OR_TIME.search(" ".join(lines[start:][: len(fields)]))
        if senders and ("@" in senders[0] or whole) and (len(fields) > 1 or not first.isascii()):
            return MailHeader(len(fields), subject=_subject(fields))
        return None
    if _WROTE.fullmatch(first):
        return MailHeader(1, replies=True)
    both = "\n".join(line[:LONGEST_HEADER] for line in lines[start : start + 2])
    found = PATTERNS.HEADER_REGEX.match(both) or _WROTE_IN_ANY_LANGUAGE.match(both)
    if found and _ADDRESS_OR_TIME.search(found[0]):  # unlike "On the form I wrote:"
        return MailHeader(found[0].count("\n") + 1, replies=True)
    return None


def messages(earlier: Sequence[str]) -> Iterator[list[str]]:
    """Yield the lines of each mail in a history, at any depth, without marks and headers."""
    lines = [line for marked in earlier if (line := _MARKS.sub("", marked, count=1))]
    start = place = 0
    while place < len(lines):
        if header := header_at(lines, place):
            yield lines[start:place]
            start = place = place + header.length
        else:
            place += 1
    yield lines[start:]


def _fields(lines: Sequence[str], start: int) -> list[re.Match[str] | None]:
    """Match a run of lines such as "To: …". None stands for a wrapped list of addresses."""
    fields: list[re.Match[str] | None] = []
    names: set[str] = set()
    for place in range(start, min(start + 20, len(lines))):
        field = _FIELD.match(lines[place])
        if field and field["name"] not in names:
            names.add(field["name"])
            fields.append(field)
        elif fields and "@" in lines[place] and lines[place - 1].endswith((",", ";", "<")):
            fields.append(None)
        else:
            break
    return fields


def _subject(fields: Sequence[re.Match[str] | None]) -> str:
    return next((field["value"].strip("| ") for field in fields if field and field["subject"]), "")
