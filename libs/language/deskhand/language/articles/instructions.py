"""Recognises steps, warnings, pointers and entries in plain text, in English and Chinese."""

import re
from typing import NamedTuple

from deskhand.language.terms import HAN

_COUNT = r"(?:\d{1,3}|[一二三四五六七八九十]{1,3})"
_NAMED_STEP = (
    rf"(?:step|stage) ?(?:\d{{1,3}}|one|two|three|four|five|six|seven|eight|nine|ten)\b"
    rf"|第 ?{_COUNT} ?步|步骤 ?{_COUNT}"
)
_NUMBER = rf"[(（]?{_COUNT}(?:[)）、．]|\.(?!\d))|[①-⑳]"
_PICTURE = r"(?:screen ?shot|image|picture|photo|figure|diagram|illustration|drawing)s?"

NAMED_STEP = re.compile(_NAMED_STEP, re.I)
NUMBERED_STEP = re.compile(rf"\s*(?:{_NAMED_STEP}|{_NUMBER}|- (?:step )?\d{{1,3}}:)", re.I)
FIRST_STEP = re.compile(r"[^\d一二三四五六七八九十]{0,8}?(?:[1一①](?!\d)|one\b)", re.I)
ITEM = re.compile(rf"{NUMBERED_STEP.pattern}|\s*(?:[-*] |[•·●▪◦]|\(?[a-z][.)] )", re.I)
SEQUEL = re.compile(
    r"(?:first|second|third|next|then|finally|lastly|afterwards?)\b|首先|其次|然后|接着|接下来|最后",
    re.I,
)
ANNOUNCES_STEPS = re.compile(r"\b(?:steps|in (?:this )?order(?! to))\b|步骤|按顺序|依次", re.I)
WARNING_LABEL = re.compile(
    r"\W{0,4}(?:warning|caution|danger|important|attention|警告|危险|注意|重要)[^:：!！.。]{0,40}[:：!！]|⚠",
    re.I,
)
WARNING = re.compile(
    r"\b(?:warning|caution|danger\w*|important|beware|careful|never|do not|don['’]t|must|avoid"
    r"|make sure|be sure|ensure|risks?|hazard\w*|permanently|irreversible|cannot be undone"
    r"|back ?up|before you|note(?=[: ]))\b|⚠"
    r"|警告|危险|注意|重要|小心|当心|[切请]勿|不要|不得|[严]禁|禁止|务必|必须|以免|否则|备份|无法恢复",
    re.I,
)
WARNING_HEADING = re.compile(
    r"\b(?:warnings?|(?:pre)?cautions?|dangers?|hazards?|safety|important|attention|prerequisites?"
    r"|before (?:you|start|begin)\w*|read (?:this|me) first|what you(?:['’]ll| will)? need)\b"
    r"|^notes?\W*$|⚠|警告|危险|注意|须知|安全提|重要|温馨提示|前提|准备|开始之?前",
    re.I,
)
POINTS_TO_PICTURE = re.compile(
    rf"\b(?:(?:following|next|this|see(?: the)?) {_PICTURE}|{_PICTURE} (?:below|above)"
    rf"|(?:as|shown) in the {_PICTURE}|as (?:pictured|illustrated)|fig(?:ure|\.) ?\d+)\b"
    r"|[如见][下上左右]?图|[下上]图|图示|图中",
    re.I,
)
LOOKS_AHEAD = re.compile(
    r"\b(?:below|the following|as follows|next (?:section|part|steps?))\b"
    r"|如下|以下|下[面文]|下一[节步]",
    re.I,
)
LOOKS_BACK = re.compile(
    r"\b(?:(?:above|previous) (?:steps|section)|(?:steps|as|described) above)\b"
    r"|\bditto\b|上述步骤|以上步骤|上一节|同上",
    re.I,
)
QUESTION_LABEL = re.compile(r"(?:Q|Question|问题?) ?\d{0,3} ?[:：]|Q\d{0,3}[.、] ?\S|【问】")
ERROR_CODE = re.compile(
    r"(?:(?i:error|fault|code)s?:? |错误|故障|代?码[:： ]?)+ ?[A-Za-z-]{0,5}\d"
    r"|[A-Z]{1,4}-?\d{1,5}(?:$|\s*[:：(（–—-])|0x[\dA-Fa-f]{4}"
)
PLATFORM = re.compile(
    r"(?:(?:on|in|for|from|the|an?|your|or|and|app|web|website|browser|mobile|desktop|windows"
    r"|mac|macos|linux|ios|ipados|iphone|ipad|android|chrome|firefox|safari|edge)(?![a-z])"
    r"|安卓|苹果|鸿蒙|网页|手机|电脑|客户|[端版在上和或]|系统|[ ,/&:：、])++",
    re.I,
)
"""A heading that names a platform and nothing else."""
LINK_LIST_HEADING = re.compile(
    r"(see also|related (articles|links|topics)|另请参阅|相关(文章|链接))\W?", re.I
)


class Phrases(NamedTuple):
    """What is added to an article's own words."""

    warning: str
    note: str
    tip: str
    label: str
    titled_label: str
    picture: str
    picture_elsewhere: str
    described_picture_elsewhere: str
    rest_elsewhere: str
    partial: str
    crossed_out: str


_PHRASES = {
    "en": Phrases(
        warning="Warning",
        note="Note",
        tip="Tip",
        label="{kind}: ",
        titled_label="{kind} ({title}): ",
        picture="(Picture: {})",
        picture_elsewhere="(The picture is in the full article.)",
        described_picture_elsewhere="(Picture in the full article: {})",
        rest_elsewhere="(This continues in the full article.)",
        partial="(This is only part of the article.)",
        crossed_out="(crossed out: {})",
    ),
    "zh": Phrases(
        warning="警告",
        note="注意",
        tip="提示",
        label="{kind}：",
        titled_label="{kind}（{title}）：",
        picture="（图片：{}）",
        picture_elsewhere="（图片见完整文章。）",
        described_picture_elsewhere="（图片见完整文章：{}）",
        rest_elsewhere="（后续内容见完整文章。）",
        partial="（以上为文章节选。）",
        crossed_out="（已划去：{}）",
    ),
}
_PHRASES_WITHOUT_LINK = {
    "en": _PHRASES["en"]._replace(
        picture_elsewhere="(Picture not shown.)",
        described_picture_elsewhere="(Picture not shown: {})",
        rest_elsewhere="(What follows cannot be shown in this message.)",
    ),
    "zh": _PHRASES["zh"]._replace(
        picture_elsewhere="（图片未显示。）",
        described_picture_elsewhere="（图片未显示：{}）",
        rest_elsewhere="（后续内容无法在本消息中显示。）",
    ),
}

_CALLOUTS = {
    name: kind
    for kind, names in {
        "warning": "warning warn danger caution error attention important critical failure bug",
        "tip": "tip hint success check",
        "note": "note info information notice callout admonition alert aside banner",
    }.items()
    for name in names.split()
}


def phrases_for(article: str, url: str | None) -> Phrases:
    """Return the phrases in the script that the article opens in.

    Without a `url` they do not send the customer to the full article.
    """
    sample = article[:2_000]
    is_chinese = len(re.findall(f"[{HAN}]", sample)) > len(re.findall("[!-~]{2,}", sample))
    return (_PHRASES if url else _PHRASES_WITHOUT_LINK)["zh" if is_chinese else "en"]


def callout_kind(names: str) -> str | None:
    """Return "warning", "tip" or "note" for a callout's type or classes: the gravest named."""
    kinds = {_CALLOUTS.get(name) for name in re.findall("[a-z]+", names.casefold())}
    return next((kind for kind in ("warning", "tip", "note") if kind in kinds), None)


def is_lead_in(text: str) -> bool:
    return text.rstrip().endswith((":", "："))
