"""Finds the signature at the end of a mail."""

import re
from collections.abc import Container, Sequence
from functools import cache
from importlib.resources import files

from deskhand.language.mail.quoted_history import LONGEST_HEADER, PATTERNS
from deskhand.language.privacy.public_terms import common_terms, terms_of

MAX_LINES = 8
MAX_WORDS = 8

_RULE = re.compile(r"[-_=*—~]{2,}")
_DEVICE = re.compile(
    r"(?:(?:发自|来自)我的|获取 ?Outlook)[^，。,]{1,20}|(?:Sent (?:from|with) |Get Outlook )"
    r"(?:my |for |Mail for )?(?:i?[A-Z]\w*|phone|mobile)(?: (?:[A-Z\d]\w*|for|smartphone|device))*"
    r"\.?(?: ?[<(]http\S+)?"
)
_FAREWELL = re.compile(
    r"(?:(?:(?:with )?(?:best|kind|warm|many) )?(?:regards|wishes)|(?:yours )?(?:sincerely"
    r"|faithfully|truly)|此致|敬礼|祝好|顺[祝颂]商祺)\W*",
    re.I,
)
_SENTENCE_WORDS = re.compile(
    r"[?？]|^p\.? ?s\b|\b(?:i|my|it|not?|but|still|please|also|cancel|refund|replace|send|stop"
    r"|wait|broken|wrong|urgent|order)\b|[我不没吗请还又坏别]|另外|麻烦|取消|退[款货]|换货|订单|了\W*$"
    # Names and titles have capitals. In Chinese they are short, or say what they name.
    r"|(?-i: (?!(?:of|and|at|for|the|de|van|von|regards|you)\b)[a-z]{2,}(?:[ .!]|$))"
    r"|^(?!.*(?:公司|集团|团队|中心|经理|主管|总监|师|部|大学|市|敬上))[\u3400-\u9fff，。！]{4,}$",
    re.I,
)
_GOES_ON = re.compile(r"[,，] ?[^\sA-Z]")

_NAME = re.compile(
    r"(?:[A-Z](?:\.|[^\W\dA-Z]+(?:['-]?[A-Z][a-z]+)?)(?: |$)){1,3}"
    r"|[小老]?[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁]\w{0,2}"
)
_CONTACT = re.compile(
    r"(?:(?:tel|phone|mobile|fax|e-?mail|web|[tmefw]|电话|手机|邮箱|传真)[.:： ]*)?"
    r"(?:\+?[\d(][\d ()./-]{6,20}|[\w.+-]+@[\w.-]+|(?:https?://|www\.)\S+|ticket ?#\d+)",
    re.I,
)
_POSITION = re.compile(
    r"(?:Head|Director|VP) of(?: [A-Z]\w+){1,2}|(?:(?:[A-Z]\w*|and|&) ){0,3}(?:Ltd|Limited|Inc|LLC"
    r"|LLP|PLC|GmbH|Corp|Team|Desk|Support|Department|Manager|Director|Engineer|Officer|C[EFOT]O"
    r"|Analyst|Assistant|Administrator|Coordinator|Consultant|Specialist|Developer|Designer"
    r"|Accountant|Executive|Lead|Founder|Owner|Partner|President|Professor|Supervisor)\.?"
    r"|\w{0,16}(?:公司|集团|团队|部|经理|主管|总监|工程师)"
)
_REQUESTS = re.compile(
    r"\b(?:i|my|not?|but|only|if|please|cancel|refund|replace|send|stop|wait|need|want|call|get"
    r"|ask|contact|urgent)\b|[我不没别请只要找退换到给]|全部|一部|取消|马上|周[一二三四五六日末]|何时",
    re.I,
)
"""Words that make a request of what has the form of a name or position."""


def cut_signature(lines: Sequence[str], *, may_be_all: bool = False) -> tuple[list[str], list[str]]:
    """Return the text and its signature. A sign-off counts only if no sentence follows it."""
    for place in range(max(0, len(lines) - MAX_LINES), len(lines)):
        line, below = lines[place], lines[place + 1 :]
        # A mail that is only "Thanks," or "Thank you, Ann" says that much.
        may_begin = place or (may_be_all and _is_stock(line))
        if may_begin and _signs_off(line) and not any(map(_is_more_than_signature, below)):
            return list(lines[:place]), list(lines[place:])
    return list(lines), []


def cut_bare_signature(lines: Sequence[str]) -> list[str]:
    """Return the lines above a closing name, position and contact details that have no sign-off.

    "Change the name to / Bob Hall" ends alike, so this is for telling whether a message is only
    thanks or a yes. Agents read those lines.
    """
    for place in range(max(1, len(lines) - MAX_LINES), len(lines)):
        first = _pieces(lines[place])[0]
        named = _is_name(first) and not _is_position(first)
        if named and not unrecognised_lines(lines[place:], signed_off=False):
            return list(lines[:place])
    return list(lines)


def ends_with_signature(lines: Sequence[str], block_starts: Container[str]) -> bool:
    """Return whether the last lines are a signature, a rule, or a name below a blank line."""
    if cut_signature(lines)[1] or len(cut_bare_signature(lines)) < len(lines):
        return True
    return lines[-1] in block_starts and _is_name(lines[-1]) and not _is_position(lines[-1])


def _signs_off(line: str) -> bool:
    """Return whether a signature may begin with this line."""
    if len(line) > LONGEST_HEADER:
        return False
    if _is_stock(line):
        return True
    bare = len(line.split()) <= 3 and not _reads_as_sentence(line) and not _GOES_ON.search(line)
    return bare and bool(PATTERNS.SIGNATURE_REGEX.search(f".\n{line}\n"))


def unrecognised_lines(signature: Sequence[str], *, signed_off: bool = True) -> list[str]:
    """Return the lines that are more than a sign-off, one name, a position or a contact.

    Any word with a capital could be a name. So a name needs a farewell above it, a position or
    contact beside it, or a well-known given name.
    """
    found, name, employers, vouched = [], None, 0, False
    for place, line in enumerate(signature):
        if _is_stock(line):
            vouched |= not _RULE.fullmatch(line)
            continue
        pieces = _pieces(line)
        if place == 0 and signed_off:
            vouched, pieces = bool(re.search("[,，]", line)), pieces[1:]
        for piece in pieces:
            if _CONTACT.fullmatch(piece):
                vouched = True
            elif _is_position(piece):
                vouched, employers = True, 1
            elif name is None and _is_name(piece):
                name = piece, line
            elif employers and _is_name(piece):
                employers = 0
            else:
                found.append(line)
                break
    if name and not vouched and name[0].isascii() and name[0].split()[0] not in _given_names():
        found.append(name[1])
    return found


def _pieces(line: str) -> list[str]:
    return [piece for raw in re.split("[,，|]", line) if (piece := raw.strip())] or [line]


def _is_name(text: str) -> bool:
    """Return whether `text` has the form of a name, and is more than everyday words."""
    if len(text) > LONGEST_HEADER or not _NAME.fullmatch(text) or _REQUESTS.search(text):
        return False
    if text.isascii():
        return text.split()[0] in _given_names() or not terms_of(text) <= common_terms()
    return text[:2] not in common_terms()


def _is_position(text: str) -> bool:
    return len(text) <= LONGEST_HEADER and bool(
        _POSITION.fullmatch(text) and not _REQUESTS.search(text)
    )


@cache
def _given_names() -> frozenset[str]:
    text = files("deskhand.language").joinpath("words/given_names.txt").read_text("utf-8")
    return frozenset(text.partition("\n")[2].title().split())


def _is_more_than_signature(line: str) -> bool:
    rest = [piece for piece in _pieces(line) if not _is_position(piece)]
    return not _is_stock(line) and _reads_as_sentence(line) and _reads_as_sentence(", ".join(rest))


def _is_stock(line: str) -> bool:
    patterns = (_RULE, _DEVICE, _FAREWELL)
    return len(line) <= LONGEST_HEADER and any(pattern.fullmatch(line) for pattern in patterns)


def _reads_as_sentence(line: str) -> bool:
    return (
        len(line) > LONGEST_HEADER
        or len(line.split()) > MAX_WORDS
        or bool(_SENTENCE_WORDS.search(line))
    )
