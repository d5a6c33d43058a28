"""Tells a forwarded mail, which is the question, from a reply's history, which decides nothing."""

import re
from collections.abc import Sequence

from deskhand.language.mail.quoted_history import MailHeader
from deskhand.language.terms import fold, words

LONGEST_COVER_NOTE = 500

_FORWARD_LABEL = re.compile(r"(?:\[[^\]]*\] ?)?\[?(?:fwd?|wg|tr|rv|转发|轉寄) ?[:：]", re.I)
_REPLY_LABEL = re.compile(r"(?:re|aw|回复|答复) ?[:：]", re.I)
_POINTS = re.compile(
    r"\b(?:below|beneath|underneath|following|forward\w*|fwd?|fyi|attached|enclosed|resend\w*"
    r"|passing (?:\w+ )?(?:on|along)|on behalf|original|wrong address)\b"
    "|[见看如以]下(?:[面文方])?(?<!看下)|下[面文方列述]|转发|转给|转来|附上|原邮件",
    re.ASCII,
)
_HANDS_OVER = re.compile(
    r"\b(?:see|look\w*|check|read|handle|deal|take|care|sort|out|advise|assist|help|answer|reply"
    r"|respond|ideas?|thoughts|one|over|kindly|pls|asap|team|support|all|guys|morning|afternoon"
    r"|good|many|cheers|best|e-?mail|mail|message|question|request|note|issue|sent|wrote|got"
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
_OWN_QUESTION = re.compile(
    r"\b(?:how|where|when|why)\b|\bi(?: want| need| would like|'d like)\b|怎么|如何"
    r"|哪|多久|我[想要]"
)
_WRITTEN_BY_A_CUSTOMER = re.compile(r"[?？吗]|\b(?:i|my)\b|我(?!们)|怎么|如何", re.I | re.ASCII)


def is_labelled_forward(subject: str | None) -> bool:
    return bool(subject and _FORWARD_LABEL.match(subject))


def without_label(subject: str) -> str:
    while label := _FORWARD_LABEL.match(subject) or _REPLY_LABEL.match(subject):
        subject = subject[label.end() :].lstrip()
    return subject


def is_the_question(
    note: str, header: MailHeader | None, mail: Sequence[str], subject: str
) -> bool:
    """Whether an earlier mail that is new to the conversation is what the `note` above asks about.

    Where no label says so, the note must have no matter of its own.
    """
    if (header and header.forwards) or is_labelled_forward(subject) or not note:
        return True
    if len(note) > LONGEST_COVER_NOTE:
        return False
    plain, own = fold(note), len(_own_terms(note))
    if own > 1 and _OWN_QUESTION.search(plain):
        return False
    if _POINTS.search(plain):
        return True
    if header is None or header.replies or _REPLY_LABEL.match(subject):
        return False
    if _HANDS_OVER.search(plain) and not own:
        return True
    thin = own <= 3 if _HANDS_OVER.search(plain) else not own
    return bool(thin or _REFERS.search(plain)) and any(map(_WRITTEN_BY_A_CUSTOMER.search, mail))


def only_hands_over(note: str) -> bool:
    """Whether a note says no more than "see below"."""
    return len(note) <= LONGEST_COVER_NOTE and not _own_terms(note)


def _own_terms(note: str) -> list[str]:
    return words(_HANDS_OVER.sub(" ", _POINTS.sub(" ", fold(note))))
