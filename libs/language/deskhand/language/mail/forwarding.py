"""Tells a forwarded mail, which is the question, from a reply's history, which decides nothing."""

import re
from collections.abc import Sequence

from deskhand.language.mail.quoted_history import MailHeader
from deskhand.language.sentences import sentences
from deskhand.language.terms import fold, words

LONGEST_COVER_NOTE = 500

_FORWARD_LABEL = re.compile(r"(?:\[[^\]]*\] ?)?\[?(?:fwd?|wg|tr|rv|转发|轉寄) ?[:：]", re.I)
_REPLY_LABEL = re.compile(r"(?:re|aw|回复|答复) ?[:：]", re.I)
_POINTS = re.compile(
    r"\b(?:below|beneath|underneath|following|forward\w*|fwd?|fyi|resend\w*"
    r"|passing (?:\w+ )?(?:on|along)|on behalf|original|wrong address)\b"
    "|[见看如以]下(?:[面文方])?(?<!看下)|下[面文方列述]|转发|转给|转来|原邮件",
    re.ASCII,
)
_HANDS_OVER = re.compile(
    r"\b(?:see|look\w*|check|read|handle|deal|take|care|sort|out|advise|assist|help|answer|reply"
    r"|respond|ideas?|thoughts|one|over|kindly|pls|asap|team|support|all|guys|morning|afternoon"
    r"|good|many|cheers|best|attached|enclosed|e-?mail|mail|message|question|request|note|issue|sent|wrote|got"
    r"|received|ask\w*|colleague|customer|client|boss|friend|wife|husband|mother"
    r"|father|mum|mom|dad)\b"
    "|一?下|[请见看查阅帮忙给]|处理|协助|跟进|回复|解答|答复|这[个封是]?|邮件|问题"
    "|内容|同事|客户|朋友|家人"
    "|[发转]来|收到|各位|客服|辛苦|感谢",
    re.ASCII,
)
_REFERS = re.compile(
    r"\b(?:s?he|her|him|his|colleague|client|customer|friend|wife|husband|partner|mother|father|mum"
    r"|mom|dad|sister|brother|son|daughter)\b|\bthis(?: one| from| to| for| on|\W*$|[.,?!])"
    "|[他她]|同事|客户|朋友|家人|妈|爸|这[是封]",
    re.ASCII | re.MULTILINE,
)
"""The note is about another person, or about the mail below it."""
_PRONOUNS = re.compile(r"\b(?:it|this|that|these|those|they|them)\b|[它这那]", re.ASCII)
_OPEN_QUESTION = re.compile(
    r"\b(?:how|where|when|why|what|which)\b|\bi(?: want| need| would like|'d like)\b|怎么|如何"
    r"|哪|多久|多少|我[想要]",
    re.ASCII,
)
_ASKS = re.compile(r"[?吗]|\bplease\b|请", re.ASCII)
_FIRST_PERSON = re.compile(r"\b(?:i|my)\b|我(?!们)|怎么|如何", re.ASCII)


def is_labelled_forward(subject: str | None) -> bool:
    return bool(subject and _FORWARD_LABEL.match(subject))


def without_label(subject: str) -> str:
    while label := _FORWARD_LABEL.match(subject) or _REPLY_LABEL.match(subject):
        subject = subject[label.end() :].lstrip()
    return subject


def is_labelled_reply(subject: str) -> bool:
    return bool(_REPLY_LABEL.match(subject))


def is_the_question(
    note: str, header: MailHeader | None, mail: Sequence[str], subject: str
) -> bool:
    """Return whether an earlier mail, new to the conversation, is what the `note` above asks about.

    A note with a question of its own is the question, and a reply is no forward.
    """
    if not note:
        return True
    plain, earlier = fold(note), fold("\n".join(mail))
    points = _POINTS.search(plain)
    by_a_customer = bool(_FIRST_PERSON.search(earlier))
    if _has_own_question(plain) and not (points and by_a_customer and "?" in earlier):
        return False
    if (header and header.forwards) or is_labelled_forward(subject):
        return True
    if len(note) > LONGEST_COVER_NOTE or is_labelled_reply(subject) or (header and header.replies):
        return False
    own, hands_over = len(_own_terms(note)), _HANDS_OVER.search(plain)
    if not own and (points or (header and hands_over)):
        return True
    thin = own <= 3 if hands_over or points else not own
    return bool(header and (thin or _REFERS.search(plain))) and (by_a_customer or "?" in earlier)


def _has_own_question(note: str) -> bool:
    """Return whether a sentence asks or reports something that needs no other mail to be clear."""
    return any(
        len(_own_terms(sentence)) >= (1 if _OPEN_QUESTION.search(sentence) else 2)
        and any(p.search(sentence) for p in (_OPEN_QUESTION, _ASKS, _FIRST_PERSON))
        and not any(p.search(sentence) for p in (_POINTS, _REFERS, _PRONOUNS))
        for sentence in sentences(note)
    )


def is_cover_note(note: str) -> bool:
    """Return whether a note says no more than "see below"."""
    return len(note) <= LONGEST_COVER_NOTE and not _own_terms(note)


def _own_terms(note: str) -> list[str]:
    return words(_HANDS_OVER.sub(" ", _POINTS.sub(" ", fold(note))))
