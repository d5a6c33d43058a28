"""Finds the legal notice that an employer adds to the end of each mail, in English and Chinese.

A notice is general: it is about any mail, to any reader. A request is particular: it has an "I", a
question, an order, or something that happened. So it is cut sentence by sentence, and what is
particular stays, wherever it stands.
"""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from deskhand.language.mail.signature import signs_off
from deskhand.language.phrases import any_of, normalised
from deskhand.language.terms import fold, length

LONGEST_FOOTER = 10_000
WRAPPED_BYTES = 55
"""A mail program breaks no line that is shorter."""
SHORT_WORDS = 6
FORMAL_WORDS = 10


_MAIL = r"(?:e-?mails?|mail|messages?|communications?|transmissions?|transmittal|correspondence)"
_ITSELF = any_of(
    rf"\b(?:this|these|the present|our|all|outgoing|internet|electronic) (?:\w+ )?{_MAIL}\b",
    r"\b(?:any|its|all|accompanying) (?:attach|files|enclos)|\bhere(?:in|to|with)\b|^e-?mails? ",
    r"\b(?:information|material|contents?|text|what) (?:is )?(?:\w+ )?(?:above"
    r"|transmitted|precedes)",
    r"[本此该这]封?(?:电子)?(?:邮件|电邮|信函|函|信息|消息|通[讯信])"
    r"|及其?(?:任何|所有)?附件|[以上]述?[上述](?:内容|信息)",
)
_OF_MAIL = any_of(rf"\b(?:{_MAIL}|attachments?|recipients?|sender)\b|邮件|附件|[收发]件[人方]")
_TOPICS = [
    any_of(topic)
    for topic in (
        r"confiden|privileg|proprietary|secre[tc]|\bprivate\b|copyright|保密|机密"
        r"|秘密|特权|专有|版权",
        r"recipient|addressee|addressed|\b(?:intended|meant) (?:\w+ )?for|named (?:above|person)"
        r"|in error|by (?:mistake|accident)|mistakenly|misdirected|\bsender\b"
        r"|[收发][件信]人|接收[人者方]|误[收发投]|错[收发]|仅[供限]|指定",
        r"prohibit|forbid|unlawful|unauthori[sz]ed|disclos|disseminat|distribut"
        r"|\b(?:must|may) not\b"
        r"|\bdestroy|\b(?:delete|erase|discard) (?:it|this|all|every)|\bcopy(?:ing)? or\b"
        r"|禁止|严禁|不得|未经|披露|泄露|传播|散发|销毁|删除[本此该]|并删除",
        r"liab(?:le|ilit)|responsib|warrant(?:s|ies|ed)?\b|no (?:warranty|guarantee)|guaranteed"
        r"|\bown risk|\bloss(?:es)? or\b|责任|概不|不[作予]?保证|无法保证|损失",
        r"virus|malware|malicious|harmful|\bscann|intercept|corrupted|error-free"
        r"|病毒|恶意|扫描|篡改",
        r"\bviews\b|opinions?\b|\badvice\b|\bbinding|\bcontract|constitute|terms (?:and|&|of)"
        r"|conditions of|subject to|观点|立场|不代表|不构成|要约|合同|条款|约束力|为准",
        r"fraud|cyber|phishing|\bscam|(?:bank(?:ing)?|payment|account|card|wire) (?:account )?"
        r"(?:details|instructions|information)|\b(?:transfer\w*|send\w*) (?:any )?(?:funds|money)"
        r"|诈骗|欺诈|[银收付][行款](?:账[户号]|信息)|汇款|转账",
        r"\bregist(?:ered|ration)|regulated|\bvat\b|company (?:no|number)|\blaws?\b|\blegal"
        r"|注册|法律|法规|依法",
        r"privacy|personal (?:data|information)|gdpr|monitor|\bretained|archived"
        r"|隐私|个人信息|监控|存档",
        r"environment|\bpaper\b|\btrees?\b|环保|环境|用纸",
    )
]
_FORMULA = any_of(
    r"\bintended (?:recipient|addressee)|\b(?:intended|meant) (?:solely|only|exclusively) for",
    r"\b(?:sole|exclusive) use of|\b(?:notify|inform|tell|alert) the sender|\bstrictly prohibited",
    r"^(?:if|should) (?:you|this|it)\b.{0,60}\b(?:in error|by mistake|by accident|not meant for)",
    r"\b(?:accepts?|assumes?|takes?|bears?) (?:no|any) (?:\w+ )?(?:liability|responsibility)",
    r"\b(?:not|cannot) (?:accept|be held) (?:liab|responsib)|\bdo not necessarily (?:re|state)",
    r"\bregistered (?:office|in [a-z ,]{3,30}\b(?:no|number|under|with))|\bregulated by the\b",
    r"\borigina\w+ from outside|\bsubject to our (?:\w+ )?(?:terms|conditions)|\bbefore you print",
    r"\b(?:will|we) never (?:ask|change|notify|request|send|e-?mail|inform)|\bbefore printing\b",
    r"\b(?:is|are|may be|may contain) (?:strictly |private and |privileged and )?confidential and",
    r"^[如若].{0,30}(?:误收|错收|错误地?收|[非是].{0,12}收件人)|通知发件人"
    r"|仅[供限].{0,20}(?:收件人|个人或)",
    r"(?:本公司|我司).{0,30}(?:不承担|概不|绝不会|不会[以通])|不代表本?公司",
)
_HEADING = re.compile(
    r"\W*(?:(?:e-?mail|legal|important|confidentiality|privacy|fraud|security) )*"
    r"(?:disclaimer|notice|confidentiality|warning|statement)\W*"
    r"|\W*(?:免责|保密|法律|重要|邮件|安全)*(?:声明|提示|条款)\W*"
)
_PERSONAL = any_of(
    r"\?|\b(?:i|me|my|mine)\b(?!\.e)|^\W*p\.? ?s\b|\b[a-z]{1,3}-\d{3}"
    r"|(?:order|invoice) (?:no\.? |#)?\d",
    r"\bwe(?:'d| would| still| also| hereby)? (?:need|want|like|demand|ordered|bought|paid|got"
    r"|received|have(?:n't| not (?:had|received)))|\bour (?:order|parcel|refund|delivery)\b",
    r"\byou (?:sent|charged|owe)|\bhereby (?:request|demand|cancel|terminate|withdraw)",
    r"我(?![们司方公行])|我[们司方](?:需要|要|想|买|订|收到)|[吗呢]|怎么|订单号?\W?\d|你们|贵司",
)
_NARRATES = any_of(
    r"\b(?:still|again|today|yesterday|instead|was|were|did|got|came|went|arrived|broke\w*|keeps"
    r"|says|shows)\b|(?<!do)(?<!ca)n't\b",
    "[没坏]|(?<![为除])了(?!解)|昨天|今天",
)
_REQUESTS = any_of(
    r"^(?:and |but )?(?:please|kindly|pls|cancel|refund|replace|send|change|ship|stop|delete)\b",
    r"\b(?:also|too|now|can't|don't)\b|^[请帮]|另外|还有|顺便|麻烦",
)
_CAUTIONS = any_of(
    r"\b(?:never|always|any|before|note|be aware|beware|verify|sender|recipient)\b",
    "请勿|切勿|(?<![目之以提])前|务必|任何|核实|注意|[收发]件人",
)
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])(?<![Nn]o\.)(?<!P\.S\.)\s+")
_UNFINISHED = re.compile(r"(?:[,，、]|\b(?:the|an?|of|by|to|in|at|for|and|or|with|from))$")
_ENDED = re.compile(r"[.!?。！？:：]\W{0,2}$")


class _Sentence(NamedTuple):
    text: str
    topics: frozenset[int]
    formula: bool
    """It has a phrase that only notices have."""
    about_the_mail: bool
    particular: bool

    @property
    def is_legal(self) -> bool:
        return bool(self.topics or self.formula) and not self.particular


def cut_footer(
    lines: Sequence[str], block_starts: Container[str], *, may_be_all: bool = False
) -> tuple[list[str], list[str]]:
    """Return the text and its footer. Unless `may_be_all`, more than a greeting must be left.

    `block_starts` has the lines that followed a blank one.
    """
    size, first = 0, len(lines)
    while first and (size := size + len(lines[first - 1])) <= LONGEST_FOOTER:
        first -= 1
    tail = fold(" ".join(lines[first:]))
    if not (_FORMULA.search(tail) or any(topic.search(tail) for topic in _TOPICS)):
        return list(lines), []
    above, signed, said_something = list(lines[:first]), False, first > 0
    paragraphs = list(_unwrapped(lines[first:], block_starts))
    read = [[_read(text) for text in _sentences(paragraph)] for paragraph in paragraphs]
    starts = [place for place, paragraph in enumerate(paragraphs) if paragraph[0] in block_starts]
    dense = {a for a, b in pairwise([*starts, len(read)]) if _is_dense([*chain(*read[a:b])])}
    for place, paragraph in enumerate(paragraphs):
        introduced = above and above[-1].endswith((":", "：")) and not _is_heading(above[-1])
        if not introduced and (place in dense or _opens_a_notice(read[place], signed=signed)):
            kept, cut = _sorted_out(read[place:])
            formula = any(sentence.formula for sentence in cut)
            if _is_a_notice(cut) if said_something else formula and (may_be_all or kept):
                heading = [above.pop()] if above and _is_heading(above[-1]) else []
                return above + kept, heading + [sentence.text for sentence in cut]
            if said_something:
                break
        above += paragraph
        signed |= said_something and (signs_off(paragraph[0]) or _is_heading(paragraph[0]))
        said_something |= _says_something(" ".join(paragraph))
    return list(lines), []


def _unwrapped(lines: Sequence[str], block_starts: Container[str]) -> Iterator[list[str]]:
    """Group the lines that a mail program has broken in the middle of a sentence."""
    paragraph: list[str] = []
    for line in lines:
        if paragraph and (line in block_starts or not _continues(paragraph[-1], line)):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _continues(before: str, line: str) -> bool:
    if len(before.encode()) < WRAPPED_BYTES or _ENDED.search(before):
        return False
    if line[0].islower():
        return True
    rest = _read(line)
    fits = rest.is_legal or (_UNFINISHED.search(before) and not rest.particular)
    return bool(fits) and _read(before).is_legal


def _sentences(paragraph: Sequence[str]) -> list[str]:
    joined = "".join(f"{line} " if line[-1].isascii() else line for line in paragraph)
    return [text for raw in _SENTENCE_END.split(joined) if (text := raw.strip())]


def _read(text: str) -> _Sentence:
    plain = normalised(text)
    topics = frozenset(number for number, topic in enumerate(_TOPICS) if topic.search(plain))
    formula, about_the_mail = bool(_FORMULA.search(plain)), bool(topics and _ITSELF.search(plain))
    if _PERSONAL.search(plain):  # except in "If you have it by mistake, please tell me"
        particular = not (formula and plain.startswith(("if you", "should you")))
    elif formula or about_the_mail:
        particular = False
    else:
        cautions = topics and _CAUTIONS.search(plain)
        particular = bool(_NARRATES.search(plain) or (_REQUESTS.search(plain) and not cautions))
    return _Sentence(text, topics, formula, about_the_mail, particular)


def _is_dense(block: Sequence[_Sentence]) -> bool:
    """Whether a block is mostly general sentences on several legal topics, and speaks of mail."""
    legal = [sentence for sentence in block if sentence.is_legal]
    topics = {topic for sentence in legal for topic in sentence.topics}
    particular = sum(sentence.particular for sentence in block)
    on_mail = any(_OF_MAIL.search(fold(sentence.text)) for sentence in legal)
    return len(topics) > 2 and len(legal) > max(1, particular) and on_mail


def _opens_a_notice(paragraph: Sequence[_Sentence], *, signed: bool) -> bool:
    """Below a signature any legal sentence does. Above one, it must be about the mail itself."""
    if paragraph[0].particular:
        return False
    return any(s.is_legal and (signed or s.formula or s.about_the_mail) for s in paragraph)


def _is_a_notice(sentences: Sequence[_Sentence]) -> bool:
    """One legal word proves nothing: customers speak of viruses and contracts too."""
    if any(sentence.formula for sentence in sentences):
        return True
    topics = {topic for sentence in sentences for topic in sentence.topics}
    is_long = sum(length(sentence.text) for sentence in sentences) >= 2 * FORMAL_WORDS
    about_the_mail = any(sentence.about_the_mail for sentence in sentences)
    return len(topics) > (1 if is_long or about_the_mail else 2)


def _sorted_out(paragraphs: Sequence[Sequence[_Sentence]]) -> tuple[list[str], list[_Sentence]]:
    """A sentence on no legal topic goes only if the notice surrounds it, or it is as formal."""
    kept: list[str] = []
    cut: list[_Sentence] = []
    to_come = sum(sentence.is_legal for paragraph in paragraphs for sentence in paragraph)
    for paragraph in paragraphs:
        in_a_notice = any(sentence.is_legal for sentence in paragraph)
        for sentence in paragraph:
            to_come -= sentence.is_legal
            surrounded = bool(to_come and cut)
            formal = length(sentence.text) >= (SHORT_WORDS if surrounded else FORMAL_WORDS)
            signs = in_a_notice + surrounded + formal
            filler = _is_heading(sentence.text) or not any(map(str.isalnum, sentence.text))
            if sentence.is_legal or filler or (cut and signs > 1 and not sentence.particular):
                cut.append(sentence)
            else:
                kept.append(sentence.text)
    return kept, cut


def _is_heading(line: str) -> bool:
    return len(line) < WRAPPED_BYTES and bool(_HEADING.fullmatch(fold(line)))


def _says_something(line: str) -> bool:
    greets = length(line) <= 4 and re.match(r"(?i)(?:hi|hello|dear)\b[^?]*$|.*[你您]好\W*$", line)
    return not greets and not _is_heading(line) and length(line) > 0
