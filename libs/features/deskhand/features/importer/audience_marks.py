"""Finds the labels, notices and markup that reserve an article, or a part of it, for staff.

A label is a name, such as "Agent handbook". A notice is a clause that restricts the text itself, as
"Do not send this to customers" does and "Do not send your password to customers" does not.
"""

import html
import re
from collections.abc import Iterator

from deskhand.features.importer.audience_words import WORDS
from deskhand.features.importer.name_words import MAX_LENGTH, all_known
from deskhand.language.articles.markdown import PARSER
from deskhand.language.terms import fold

LONGEST_LABEL = 80

# Patterns for casefolded words with one space between them. Admins and members may be customers.
_TEAM = r"(?:support|service|care|success|helpdesk|cs|cx|internal)"
_STAFF = (
    rf"(?:(?:our|the|all|customer|company|frontline|tier \d|{_TEAM}) ){{0,4}}"
    rf"(?:staff(?: members?)?|agents?|employees?|personnel|colleagues|reps|representatives"
    rf"|{_TEAM} teams?)"
)
_PAPERS = (
    r"(?:(?:hand|play|run)books?|sops?|procedures?|notes?|memos?|macros|scripts?|guidance"
    r"|guidelines|instructions|checklists?|training|wiki|kb|knowledge base)"
)
_TEXT = (
    rf"(?:this|these|the following|(?:everything|anything) (?:below|here)|the rest of this|the)"
    rf"(?: (?:\w+ )?(?:article|page|document|doc|section|part|guide|content|information|file|text"
    rf"|material|policy|steps|details|{_PAPERS}))?(?: below| above)?"
)
_IS = r"(?:(?:is|are|intended|meant|written|strictly|reserved|restricted|visible|available) ){0,4}"
_USE = r"(?:use|eyes|reference|purposes|distribution|circulation|consumption|viewing)"
_OUTSIDE = (
    r"(?:(?:to|with|for) (?:the |a |any |our )?(?:customers?|clients?|end users?|public)"
    r"|externally|publicly|(?:with anyone )?outside (?:of )?(?:the|our) (?:company|team|org\w+))"
)
_TELL = r"(?:shar|sen[dt]|show|forward|quot|disclos|distribut|read|giv|reveal|mention|cop|past)\w*"
_DO_NOT = r"(?:please )?(?:do not|don t|never|(?:must|should|may) (?:not|never) be|not to be)"
_ZH_STAFF = (
    r"(?:本?公司|一线|售后)?(?:内部|內部|客服|员工|員工|坐席|座席){1,2}"
    r"(?:人员|人員|团队|同事|部门?)?"
)
_ZH_PAPERS = "(?:手册|话术|备注|须知|培训|规范|资料|文档|笔记|指引|口径|sop)"
_ZH_TEXT = (
    r"(?:本|此|该|以下|以上|下列|这篇|这份)(?:文章?|页面?|篇|节|段|部分|文件|内容|信息|说明|流程"
    rf"|{_ZH_PAPERS}){{1,2}}"
)
_ZH_DO_NOT = (
    rf"(?:请勿|請勿|切勿|勿|不得|不要|不可|不能|禁止|严禁|不)(?:[将把]{_ZH_TEXT})?(?:直接|擅自)?"
)
_ZH_TELL = "(?:发送|转发|发|透露|泄露|告知|告诉|展示|分享|提供|公开|出示)"
_ZH_OUTSIDE = "(?:客户|客戶|顾客|用户|买家|外部|外)"

_LABEL = re.compile(
    rf"(?:{_STAFF}(?: s| only| facing)?|internal(?: only)?|confidential) (?:\w+ )?{_PAPERS}"
    rf"|(?:internal|confidential) (?:document|article|\w+ process)|{_STAFF} only (?:steps|section)"
    rf"|(?:(?:internal )?(?:{_PAPERS}|info|information|tips) (?:for|to)|for) {_STAFF}"
    rf"|{_ZH_STAFF}(?:专用)?\w{{0,4}}{_ZH_PAPERS}|(?:内部|內部)\w{{0,4}}(?:流程|说明)"
)
_NOTICE = re.compile(
    rf"(?:{_TEXT} )?{_IS}(?:"
    rf"(?:only |solely )?(?:for |to )?(?:internal|{_STAFF})(?: {_USE})?(?: by {_STAFF})? only"
    rf"|(?:only |solely )?for (?:internal|{_STAFF}) {_USE}|only (?:for|to) {_STAFF}"
    rf"|(?:{_DO_NOT} {_TELL}(?: {_TEXT})?|not(?: intended| meant| visible)?) {_OUTSIDE}"
    rf"|{_DO_NOT} (?:tell|show) (?:the )?customers?(?: (?:about )?{_TEXT})?"
    rf"|not (?:for (?:(?:external|public|customer) )?(?:distribution|release)|customer facing)"
    rf")(?: (?:and|but|or|under|without) .*)?"
    rf"|{_TEXT} (?:is|are) {_IS}(?:(?:for|to) {_STAFF}|internal|confidential)(?: and .*)?"
    rf"|this is an? (?:internal|confidential) (?:document|article|page|{_PAPERS})(?: .*)?"
    rf"|only {_STAFF} (?:should|may|can) (?:read|see|view) this(?: page| article| document)?"
    rf"|for \w+ {_STAFF} only|keep {_TEXT} internal|not for (?:the )?customers?(?: s)? eyes"
    rf"|(?:{_ZH_TEXT})?请?(?:"
    rf"(?:仅|僅|只)(?:供|限于?|对|给|面向|适用于)?{_ZH_STAFF}"
    rf"(?:参考|參考|使用|查看|查阅|阅读|可见|传阅|开放|学习|培训|交流){{0,2}}|{_ZH_STAFF}专用"
    rf"|{_ZH_DO_NOT}(?:{_ZH_TELL}[给至到]?{_ZH_OUTSIDE}|[向对给]{_ZH_OUTSIDE}(?:{_ZH_TELL}|看))"
    rf")|{_ZH_TEXT}(?:[为是属]于?(?:内部|机密|保密)\w{{0,4}}|{_ZH_DO_NOT}外[传泄发])"
)
_STAMP = re.compile(
    rf"(?:(?:strictly|company|highly) )?(?:internal|confidential)(?: use| and \w+)?"
    rf"|{_DO_NOT} (?:distribut|circulat)\w+"
    rf"|(?:内部|內部|机密|機密)(?:使用|文件)?|(?:内部资料)?{_ZH_DO_NOT}外[传傳泄]"
    r"|if internal"
)
"""A notice only where it opens a line that has no other sentence: "Internal: 64 GB" is none."""
_WARNING = re.compile(rf"{_DO_NOT} (?:{_TELL}|publish)|(?:注意|严格|请)保密")
"""It may stand beside a stamp, but is none: a public page may say it of a password."""
_CUE = re.compile(
    r"internal|confidential|staff|agent|employee|personnel|colleague|rep(?:s|resentatives)\b|team"
    r"|\bnot\b|never|don.t|[内內]部|客服|[员員]工|[坐座]席|[机機保]密|[勿不禁]",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.,;:!?|()\[\]。，；：！？（）【】—–]| - ")
_LABEL_END = re.compile(r"[.,;:|/>()\[\]，；：（）【】—–]| - ")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_MARKDOWN_HEADING = re.compile(r"\n\n#{2,6} ")
_LIST_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d+[.)]\s|\|)")
_NO_PROSE = re.compile(
    r"<(a|pre|code|script|style|nav|select|svg)\b(?:(?!<\1\b).)*?</\1>|`[^`\n]*`", re.I | re.DOTALL
)
_LINK = re.compile(r"\[[^\[\]\n]*\]\([^()\n]*\)")
_COMMENT = re.compile(r"<!--((?:(?!<!--).)*?)-->", re.DOTALL)
_TAG = re.compile(r"</?([A-Za-z][\w:-]*+)([^<>]*+)>")
_ATTRIBUTE = re.compile(r"""([\w:-]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"']++))?""")
_INLINE = {"b", "strong", "i", "em", "u", "span", "font", "mark", "small"}
_CELLS = {"li", "td", "th", "dt", "label", "button"}
_WITHOUT_TEXT = {"a", "img", "input", "link", "meta"}


def says_staff_only(value: str) -> bool:
    """Return whether it says "internal", "staff only" or "not for customers", and nothing else."""
    if len(value) > LONGEST_LABEL:
        return False
    words = WORDS.read(value)
    if not all_known(words) or words & {"detail", "id"}:
        return False
    if not (words & {"internal", "staff", "public"} or fold(value).startswith("do not")):
        return False
    if "not" in words:
        return bool(words & {"public", "live", "visible"})
    return bool(words & {"internal", "withdrawn", "draft", "expiry"}) or words >= {"staff", "only"}


def is_staff_label(name: str) -> bool:
    """Return whether a part of a name is such as "Internal SOPs" or "agents only"."""
    parts = map(_words, _LABEL_END.split(name[:MAX_LENGTH]))
    return any(_LABEL.fullmatch(part) or _NOTICE.fullmatch(part) for part in parts)


def find_mark(text: str) -> str | None:
    """Return the first mark in Markdown, HTML or plain text. Code samples and links have none."""
    is_html = text.lstrip().startswith("<") and text.rstrip().endswith(">")
    if is_html and not _MARKDOWN_HEADING.search(text):
        return next(_marks(" ".join(text.split())), None)
    # Parsing is slow, and only of use if there is a mark.
    return next(_marks(text), None) and next(_marks(without_code(text)), None)


def without_code(text: str) -> str:
    """Return the text with the lines of code samples blanked.

    A block that opens the page and names no language is no sample: it may be the page's header.
    """
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for position, token in enumerate(PARSER.parse(text)):
        if token.type in ("fence", "code_block") and token.map and (position or token.info):
            start, end = token.map
            lines[start:end] = [""] * (end - start)
    return "\n".join(lines)


def _marks(text: str) -> Iterator[str]:
    text = _NO_PROSE.sub(" code ", _LINK.sub(" link ", text.replace("```", "\n")))
    for comment in _COMMENT.findall(text):  # an author's note in it is left out, and harmless
        if _has_notice(comment) or _is_heading(comment):
            yield comment.strip()
    text = _COMMENT.sub("", text)
    yield from (tag[0] for tag in _TAG.finditer(text) if _is_marked_element(tag[1], tag[2]))
    for line in html.unescape(_TAG.sub(_line_break, text)).splitlines():
        if _CUE.search(line) and (_has_notice(line) or _is_labelled(line)):
            yield line.strip()


def _line_break(tag: re.Match[str]) -> str:
    """Return what stands for a tag in plain text."""
    name = tag[1].lower()
    return "" if name in _INLINE else "\n- " if name in _CELLS else "\n"


def _has_notice(text: str) -> bool:
    clauses = filter(_CUE.search, _CLAUSE_END.split(text))
    return any(_NOTICE.fullmatch(_words(clause)) for clause in clauses)


def _is_labelled(line: str) -> bool:
    """Return whether the line is a label or a stamp, or begins as "Note to agents: ..." does."""
    label, *rest = re.split("[:：]", line, maxsplit=1)
    if rest and _LABEL.fullmatch(_words(label)):
        return True
    return not _LIST_ITEM.match(line) and _is_heading(line)


def _is_heading(line: str) -> bool:
    """Return whether the line is only labels and stamps, or has one in brackets or at its end."""
    if len(line) > LONGEST_LABEL:
        return False
    parts = [words for part in _CLAUSE_END.split(line) if (words := _words(part))]
    parts = [part for part in parts if _STAMP.fullmatch(part) or not _WARNING.fullmatch(part)]
    marked = [bool(_LABEL.fullmatch(part) or _STAMP.fullmatch(part)) for part in parts]
    is_title = line.lstrip().startswith("#")
    return any(marked) and (
        all(marked) or is_title or bool(re.match(r"\W*[\[【]", line) and marked[0])
    )


def _is_marked_element(name: str, attributes: str) -> bool:
    """Return whether an element's name, class or attributes say that it is for staff."""
    has_cue = _CUE.search(f"{name} {attributes}") or "private" in attributes
    if name.lower() in _WITHOUT_TEXT or not has_cue:
        return False
    names = [name]
    for key, quoted in _ATTRIBUTE.findall(attributes):
        value, words = quoted.strip("\"'"), WORDS.read(key.removeprefix("data-"))
        if key in ("class", "className", "id"):
            names += value.split()
        elif words & {"audience", "groups", "visible"} or key in ("type", "data-for"):
            readers = WORDS.read(value)
            if "public" not in readers and readers & {"staff", "internal"}:
                return True
        elif fold(value) in ("", "true", "{true}", "yes", "1"):
            names.append(key.removeprefix("data-"))
    return any(
        is_staff_label(it) or (says_staff_only(it) and bool(_CUE.search(it))) for it in names
    )


def _words(text: str) -> str:
    """Return the text's words in lower case with one space between, and none beside Chinese."""
    words = " ".join(re.findall(r"[^\W_]+", fold(_CAMEL_CASE.sub(" ", text[:MAX_LENGTH]))))
    return words if words.isascii() else re.sub(r" (?=[^ -~])|(?<=[^ -~]) ", "", words)
