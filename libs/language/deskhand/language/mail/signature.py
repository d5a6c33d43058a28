"""Finds the signature at the end of a mail."""

import re
from collections.abc import Sequence

from deskhand.language.mail.quoted_history import LONGEST_HEADER, PATTERNS

MAX_LINES = 8
MAX_WORDS = 8

_RULE = re.compile(r"[-_=*—~]{2,}")
_DEVICE = re.compile(
    r"(?:(?:发自|来自)我的|获取 ?Outlook)[^，。,]{1,20}|(?:Sent (?:from|with) |Get Outlook)"
    r"(?:my |for |Mail for )?(?:i?[A-Z]\w*|phone|mobile)(?: (?:[A-Z\d]\w*|for|smartphone|device))*"
    r"\.?(?: ?[<(]http\S+)?"
)
_FAREWELL = re.compile(
    r"(?:(?:(?:with )?(?:best|kind|warm|many) )?(?:regards|wishes)|(?:yours )?(?:sincerely"
    r"|faithfully|truly)|此致|敬礼|祝好|顺[祝颂]商祺)\W*",
    re.I,
)
_SPEAKS = re.compile(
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
    r"(?:\+?[\d(][\d ()./-]{6,20}|[\w.+-]+@[\w.-]+|(?:https?://|www\.)\S+)",
    re.I,
)
_POSITION = re.compile(
    r"(?:Head|Director|VP) of(?: [A-Z]\w+){1,2}|(?:(?:[A-Z]\w*|and|&) ){0,3}(?:Ltd|Limited|Inc|LLC"
    r"|GmbH|Corp|Team|Desk|Support|Department|Manager|Director|Engineer|Officer|CEO)\.?"
    r"|\w{0,16}(?:公司|集团|团队|部|经理|主管|总监|工程师)"
)


def cut_signature(lines: Sequence[str], *, may_be_all: bool = False) -> tuple[list[str], list[str]]:
    """Return the text and its signature. A sign-off counts only if no sentence follows it."""
    for place in range(max(0, len(lines) - MAX_LINES), len(lines)):
        line, below = lines[place], lines[place + 1 :]
        # A mail that is only "Thanks," or "Thank you, Ann" says that much.
        may_begin = place or (may_be_all and _is_stock(line))
        if may_begin and signs_off(line) and all(_is_stock(x) or not _speaks(x) for x in below):
            return list(lines[:place]), list(lines[place:])
    return list(lines), []


def signs_off(line: str) -> bool:
    """Whether a signature may begin with this line."""
    if len(line) > LONGEST_HEADER:
        return False
    if _is_stock(line):
        return True
    bare = len(line.split()) <= 3 and not _speaks(line) and not _GOES_ON.search(line)
    return bare and bool(PATTERNS.SIGNATURE_REGEX.search(f".\n{line}\n"))


def unexplained(signature: Sequence[str]) -> list[str]:
    """Return the lines that are more than a sign-off, one name, a position or a contact."""
    found, named = [], False
    for place, line in enumerate(signature):
        pieces = [piece for raw in re.split("[,，|]", line) if (piece := raw.strip())]
        if _is_stock(line) or (place == 0 and len(pieces) == 1):
            continue
        rest = [p for p in pieces[place == 0 :] if not _CONTACT.fullmatch(p)]
        rest = [p for p in rest if not _POSITION.fullmatch(p)]
        if len(rest) == 1 and not named and _NAME.fullmatch(rest[0]):
            named = True
        elif rest:
            found.append(line)
    return found


def _is_stock(line: str) -> bool:
    patterns = (_RULE, _DEVICE, _FAREWELL)
    return len(line) <= LONGEST_HEADER and any(pattern.fullmatch(line) for pattern in patterns)


def _speaks(line: str) -> bool:
    return len(line) > LONGEST_HEADER or len(line.split()) > MAX_WORDS or bool(_SPEAKS.search(line))
