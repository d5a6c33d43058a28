"""Finds what a mail asks, among quoted history, forwarded mail, signatures and legal footers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from deskhand.language.mail import forwarding, quoted_history
from deskhand.language.mail.earlier_text import EarlierText
from deskhand.language.mail.footer import cut_footer
from deskhand.language.mail.signature import cut_signature, unexplained

MAX_LINES = 400
MAX_FORWARDS = 3
"""How many forwards within forwards are opened."""


class MailText(NamedTuple):
    text: str
    """Empty if the mail has no words of its own."""
    whole: bool
    """Nothing but markup was left out."""
    left_out: tuple[str, ...] = ()
    """Every line of the writer's own part that is not in `text`: the signature and the footer."""
    unread: tuple[str, ...] = ()
    """What was left out, quoted or not, and could be a message: it is no header and no plain
    signature, and nobody has said it before."""
    forwarded: bool = False
    """`text` may be somebody else's."""


def own_words(text: str, subject: str | None = None, said: EarlierText | None = None) -> MailText:
    """Return what agents should read. Answers between and below quoted lines are kept.

    A first message has its `subject`, and a later one what was `said` before it.
    """
    if "\n" not in text and not subject and not text.startswith(">"):
        return MailText(text, whole=True)
    spaced = [raw.replace("\xa0", " ").strip() for raw in text.split("\n")]
    unmarked = (line.lstrip("> ") for line in spaced)
    block_starts = {line for before, line in pairwise(unmarked) if not before}
    lines = list(filter(None, spaced))
    words = _read(
        lines[:MAX_LINES], block_starts, subject or "", said or EarlierText(), MAX_FORWARDS
    )
    if forwarding.is_labelled_forward(subject):
        words = words._replace(forwarded=True)
    if words.whole:
        return words._replace(text=text)
    return words._replace(unread=(*words.unread, *lines[MAX_LINES:]))


def _read(
    lines: Sequence[str], block_starts: set[str], subject: str, said: EarlierText, forwards: int
) -> MailText:
    above, below, earlier = quoted_history.split(lines)
    may_be_all = bool(subject or earlier)
    signed, footer = cut_footer(above + below, block_starts, may_be_all=may_be_all)
    own, signature = cut_signature(signed, may_be_all=may_be_all)
    note, left_out = "\n".join(own), (*signature, *footer)
    unread = said.new_among(unexplained(signature)) + said.new_among(footer)
    if not earlier:
        return MailText(note, not left_out, left_out, tuple(unread))

    mails = [mail for mail in quoted_history.messages(earlier) if mail]
    history = [line for mail in mails for line in _news(mail, said)]
    reply = MailText(note, False, left_out, (*unread, *history))
    header = quoted_history.header_at(earlier, 0)
    latest = mails[0] if mails else []
    declared = (header and header.forwards) or forwarding.is_labelled_forward(subject)
    answers_inline = not set(own).isdisjoint(below) and bool(above or not header or header.replies)
    if not forwards or _is_known(latest, said) or (answers_inline and not declared):
        return reply if note or not history else _as_it_is(lines)
    if not forwarding.is_the_question(note, header, latest, subject):
        return reply
    if not (note or header):
        return _as_it_is(lines)

    title = forwarding.without_label(header.subject) if header else ""
    body = earlier[header.length if header else 0 :]
    inner = _read(body, block_starts, title, said, forwards - 1)
    question = "\n".join(filter(None, ("" if title in subject else title, inner.text)))
    same_script = note.isascii() == question.isascii()  # or the note sets the reply's language
    if question and same_script and forwarding.only_hands_over(note):
        note, left_out = "", (*own, *left_out)
    text = "\n".join(filter(None, (note, question)))
    return MailText(text, False, left_out, (*unread, *inner.unread), forwarded=True)


def _as_it_is(lines: Sequence[str]) -> MailText:
    """A mail that is nothing but a quotation is read whole."""
    return MailText("\n".join(lines), whole=True, forwarded=True)


def _is_known(mail: Sequence[str], said: EarlierText) -> bool:
    """Whether most of this mail is from the conversation, which makes it history."""
    return 2 * sum(map(len, said.new_among(mail))) < sum(map(len, mail))


def _news(mail: Sequence[str], said: EarlierText) -> list[str]:
    text, signature = cut_signature(mail)
    plain = set(signature).difference(unexplained(signature))
    return [line for line in said.new_among([*text, *signature]) if line not in plain]
