"""Finds what a mail asks, among quoted history, forwarded mail, signatures and legal footers."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from deskhand.language.mail import forwarding, quoted_history
from deskhand.language.mail.earlier_text import EarlierText
from deskhand.language.mail.footer import cut_footer
from deskhand.language.mail.signature import cut_signature, unrecognised_lines

MAX_LINES = 400
MAX_FORWARDS = 3
"""How many forwards within forwards are opened."""


class MailText(NamedTuple):
    """The text of a mail that agents read, and what was left out of it."""

    text: str
    """Empty if the mail has no words of its own."""
    whole: bool
    """Nothing but markup was left out."""
    unread: tuple[str, ...] = ()
    """What was left out, quoted or not, and could be a message: it is no header and no plain
    signature, and nobody has said it before."""
    forwarded: bool = False
    """`text` may be somebody else's."""
    unclear_footer: bool = False
    """Something new may be a footer or a part of the request, whether it was left out or not."""
    foreign_subject: bool = False
    """The subject is that of a forwarded mail which is not the question."""


def extract_text(
    text: str, subject: str | None = None, earlier_text: EarlierText | None = None
) -> MailText:
    """Return what agents should read. Answers between and below quoted lines are kept.

    A first message has its `subject`, and a later one what was `earlier_text` before it.
    """
    if "\n" not in text and not subject and not text.startswith(">"):
        return MailText(text, whole=True)
    spaced = [raw.replace("\xa0", " ").strip() for raw in text.split("\n")]
    unmarked = (line.lstrip("> ") for line in spaced)
    block_starts = {line for before, line in pairwise(unmarked) if not before}
    lines = list(filter(None, spaced))
    read = _unquote_pasted(lines[:MAX_LINES], subject or "", earlier_text)
    words = _read(read, block_starts, subject or "", earlier_text or EarlierText(), MAX_FORWARDS)
    if forwarding.is_labelled_forward(subject) or read != lines[:MAX_LINES]:
        words = words._replace(forwarded=True)
    if words.whole:
        return words._replace(text=text)
    return words._replace(unread=(*words.unread, *lines[MAX_LINES:]))


def _read(
    lines: Sequence[str],
    block_starts: set[str],
    subject: str,
    earlier_text: EarlierText,
    forwards: int,
) -> MailText:
    above, below, earlier = quoted_history.split(lines)
    may_be_all = bool(subject or earlier)
    signed, footer, doubtful = cut_footer(above + below, block_starts, may_be_all=may_be_all)
    own, signature = cut_signature(signed, may_be_all=may_be_all)
    note, doubtful = "\n".join(own), earlier_text.new_among(doubtful)
    unread = (*earlier_text.new_among(unrecognised_lines(signature)), *doubtful)
    if not earlier:
        return MailText(note, not (signature or footer), unread, unclear_footer=bool(doubtful))

    mails = [mail for mail in quoted_history.messages(earlier) if mail]
    history = [line for mail in mails for line in _new_lines(mail, earlier_text)]
    reply = MailText(note, False, (*unread, *history), unclear_footer=bool(doubtful))
    header = quoted_history.header_at(earlier, 0)
    latest = mails[0] if mails else []
    declared = (header and header.forwards) or forwarding.is_labelled_forward(subject)
    answers_inline = not set(own).isdisjoint(below) and bool(above or not header or header.replies)
    if not forwards or _is_known(latest, earlier_text) or (answers_inline and not declared):
        return reply if note or not history else _whole_quotation(lines)
    if not forwarding.is_the_question(note, header, latest, subject):
        return reply._replace(foreign_subject=forwarding.is_labelled_forward(subject))
    if not (note or header):
        return _whole_quotation(lines)

    title = forwarding.without_label(header.subject) if header else ""
    body = earlier[header.length if header else 0 :]
    inner = _read(body, block_starts, title, earlier_text, forwards - 1)
    question = "\n".join(filter(None, ("" if title in subject else title, inner.text)))
    same_script = note.isascii() == question.isascii()  # or the note sets the reply's language
    if question and same_script and forwarding.is_cover_note(note):
        note = ""
    text = "\n".join(filter(None, (note, question)))
    unclear = bool(doubtful) or inner.unclear_footer
    return MailText(text, False, (*unread, *inner.unread), forwarded=True, unclear_footer=unclear)


def _unquote_pasted(
    lines: Sequence[str], subject: str, earlier_text: EarlierText | None
) -> list[str]:
    """Take ">" off the lines that the writer has pasted, such as an error message.

    They have no mail header above them and nobody has said them. A colon introduces them, or they
    ask nothing and stand in a first message that is no reply.
    """
    result: list[str] = []
    first_mail = earlier_text is None and not forwarding.is_labelled_reply(subject)
    runs = [list(run) for _, run in groupby(lines, lambda line: line.startswith(">"))]
    if len(runs) < 2 or not any(line.startswith(">") for line in lines):
        return list(lines)
    unmarked = [text for line in lines if (text := line.lstrip("> "))]
    if any(quoted_history.header_at(unmarked, place) for place in range(len(unmarked))):
        return list(lines)
    for run in runs:
        bare = [text for line in run if (text := line.lstrip("> "))]
        introduced = bool(result) and result[-1].endswith((":", "："))
        asks = any(line.endswith(("?", "？", "吗")) for line in bare)
        is_new = not (earlier_text and _is_known(bare, earlier_text))
        result += bare if is_new and (introduced or (first_mail and not asks)) else run
    return result


def _whole_quotation(lines: Sequence[str]) -> MailText:
    """Return a mail that is nothing but a quotation, to be read whole."""
    return MailText("\n".join(lines), whole=True, forwarded=True)


def _is_known(mail: Sequence[str], earlier_text: EarlierText) -> bool:
    """Return whether most of this mail is from the conversation, which makes it history."""
    return 2 * sum(map(len, earlier_text.new_among(mail))) < sum(map(len, mail))


def _new_lines(mail: Sequence[str], earlier_text: EarlierText) -> list[str]:
    """Return the lines of a quoted mail that nobody has said, but for its signature and footer."""
    signed, _, doubtful = cut_footer(mail, (), may_be_all=True)
    text, signature = cut_signature(mail if doubtful else signed)
    plain = set(signature).difference(unrecognised_lines(signature))
    return [line for line in earlier_text.new_among([*text, *signature]) if line not in plain]
