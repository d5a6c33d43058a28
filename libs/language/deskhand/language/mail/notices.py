"""Classifies a sentence as part of a legal notice or not, in English and Chinese.

Customers write about contracts, viruses and recipients too, so a legal word proves nothing. A
sentence must make one of the few statements that notices make, and say nothing particular.
"""

from typing import NamedTuple

from deskhand.language.phrases import any_of, normalised

_MAIL = (
    r"(?:e-?mails?|mail|messages?|communications?|transmissions?|transmittal|correspondence)\b"
    r"(?! (?:address|account))"
)
_THIS_MAIL = (
    rf"(?:\b(?:this|these|the present|all|outgoing|internet|electronic) (?:\w+ )?{_MAIL}"
    r"|^e-?mails? |\b(?:information|material|contents?) (?:\w+ )?(?:above|transmitted|herein))"
)
_THIS_MAIL_ZH = "(?:[本此该这]封?(?:电子)?(?:邮件|电邮|信函|信息|消息|通[讯信])|^内容|上述内容)"
_SECRET = r"(?:confidential|privileged|proprietary|private)\b"

_ABOUT_ANY_MAIL = {
    "confidential": any_of(
        rf"(?!all |e-?mails ){_THIS_MAIL}.{{0,120}}\b(?:is|are|be|contains?|includes?)\b"
        rf".{{0,50}}{_SECRET}",
        rf"^{_SECRET}(?: and \w+| material| information| {_MAIL})*\W*$",
        f"{_THIS_MAIL_ZH}.{{0,40}}(?:保密|机密|秘密|专有)",
    ),
    "addressee only": any_of(
        r"\b(?:(?:intended|meant) (?:solely |only |exclusively )?|(?:solely|only|exclusively) )for"
        r".{0,40}\b(?:addressee|recipient|individual|entity|person)|\b(?:sole|exclusive) use of",
        r"\bto the (?:person|addressee|recipient)s? named\b",
        "[仅只][供限].{0,30}(?:收件人|个人或|接收[人者方])|非.{0,4}收件人.{0,2}请勿",
    ),
    "misdelivery": any_of(
        r"^(?:if|should) (?:you|this|it|the reader)\b.{0,80}\b(?:in error|by mistake|by accident"
        r"|not meant for|not (?:\w+ ){1,3}(?:recipient|addressee))",
        r"^(?:received|got) (?:it|this)(?: \S+)? (?:in error|by mistake)\?",
        "^[如若].{0,30}(?:误收|错收|错误地?收|[非是].{0,12}收件人)",
    ),
    "opinions": any_of(
        r"\b(?:views|opinions?)\b.{0,100}\b(?:of the (?:\w+ )?(?:author|sender|writer)"
        r"|not necessarily|(?:author|sender|writer)'s)",
        "(?:观点|意见|言论).{0,20}不(?:一定)?代表",
    ),
    "never by mail": any_of(
        r"\b(?:will|would|we|are) never (?:ask|chang|notify|request|send|e-?mail|inform)"
        r".{0,80}(?:details|password|e-?mail)",
        r"\bbank(?:ing)? (?:account )?details (?:will|do) (?:not|never) change",
        "(?:绝不会|不会[以通]).{0,30}(?:账[户号]|密码|付款|汇款)",
    ),
    "scanned": any_of(
        rf"(?:{_THIS_MAIL}|^attachments).{{0,80}}\b(?:scanned|swept|checked|free (?:of|from)"
        r"|(?:may|can|could) (?:contain|carry|transmit))\b.{0,60}(?:virus|malware)",
        rf"{_THIS_MAIL}.{{0,40}}\b(?:cannot be|not) guaranteed\b",
        r"\bviruses (?:can|may) be (?:transmitted|carried)|\brecipients? should (?:check|scan)",
        f"打开附件前.{{0,10}}病毒|{_THIS_MAIL_ZH}.{{0,20}}(?:病毒扫描|查毒)",
    ),
    "printing": any_of(
        r"\b(?:environment|think|trees?)\b.{0,40}\bbefore (?:you )?print",
        r"\bbefore (?:you )?print.{0,40}\benvironment|打印.{0,12}前.{0,12}环[保境]",
    ),
    "external": any_of(
        rf"{_THIS_MAIL}.{{0,20}}\b(?:origina\w+|came|comes|sent) from (?:outside|an external)",
        f"{_THIS_MAIL_ZH}来自.{{0,6}}外部",
    ),
}
"""Statements that are made about every mail and to any reader, which no request is."""

_SUPPORTING = {
    "prohibition": any_of(
        r"\b(?:use|disclos|copy|distribut|disseminat|review).{0,240}\b(?:prohibited|forbidden"
        r"|unlawful|unauthori[sz]ed)|\b(?:must|may|should|do) not (?:copy|disclose|disseminate"
        r"|distribute|use|read)(?:,| or)",
        r"^it is (?:strictly )?(?:forbidden|prohibited) to\b.{0,60}\bthis (?:message|e-?mail)",
        "(?:禁止|严禁|不得|请勿).{0,40}(?:披露|泄露|复制|传播|散发|转载|转发)",
    ),
    "notify": any_of(
        r"^(?:please )?(?:\w+ )?(?:notify|inform|tell|contact|advise|let) (?:us|the sender)\b"
        r".{0,60}\b(?:delete|destroy)\b|^请.{0,16}通知发件人",
    ),
    "liability": any_of(
        r"\b(?:no|not|cannot)\b.{0,30}\b(?:liab|responsib).{0,100}(?:virus|malware|e-?mail"
        r"|this message|\bany (?:loss|damage|error))",
        "(?:病毒|邮件).{0,30}(?:概不|不承担|不负)",
    ),
    "fraud": any_of(
        r"\b(?:call|phone|telephone|verify|confirm|check)\w*\b.{0,80}\bbefore (?:you )?"
        r"(?:mak|transfer|send|pay).{0,20}(?:payment|money|funds)",
        r"\bdo not (?:transfer|send) (?:any )?(?:money|funds) without\b|^(?:please )?beware of\b",
        r"\b(?:fraud|cybercrime) (?:warning|alert):|\bdo not (?:click|open)\b.{0,60}\bunless\b",
        "[付汇转][款账]前.{0,12}(?:核实|确认)|谨防.{0,6}诈骗|请勿点击",
    ),
    "registration": any_of(
        r"\bregistered in [a-z ,&]{0,30}\b(?:no|number|under|with|england|scotland|ireland)\b",
        r"^(?:registered (?:office|address)|(?:company|vat) (?:reg\w* )?(?:no|number))[.:]",
        r"\b(?:authori[sz]ed and regulated|regulated) by the\b",
    ),
    "monitoring": any_of(
        rf"\b(?:calls|traffic|{_MAIL}).{{0,60}}\b(?:may be|are) (?:monitored|recorded)",
    ),
}
"""Statements that a customer could make too."""

_LEGAL = any_of(
    r"confiden|privileg|copyright|unauthori[sz]ed|disclos|liab|warrant|guarantee|virus|malware"
    r"|intercept|\bbinding|constitute|\badvice\b|\bdestroy|\bdelete|\bsecure\b|\bprivacy"
    r"|保密|机密|版权|责任|保证|病毒|不构成|约束力|销毁|删除"
)
_OF_MAIL = any_of(rf"\b(?:{_MAIL}|attachments?|recipients?|sender)\b|邮件|附件|[收发]件[人方]")
_PARTICULAR = any_of(r"\d|\b(?:was|were|did|got|came|went|had|says|shows|keeps)\b|n't\b|[了没]")
_CLOSING = any_of(
    r"thank you for your (?:co-?operation|understanding)\.?|[感谢]谢您?的?[合配][作合]\W?"
)
_FIRST_PERSON = any_of(r"\?|\b(?:i|me|my|mine)\b(?!\.e)|我(?![们司方公行])|[吗呢]")
_OWN_MATTER = any_of(
    r"^\W*p\.? ?s\b|\b[a-z]{1,3}-\d{3}|(?:order|invoice|account) (?:no\.? |#)?\d|[$€£¥] ?\d",
    r"\bwe(?:'d| would| still| also| hereby)? (?:need|want|like|demand|ordered|bought|paid|got"
    r"|received|have(?:n't| not (?:had|received)))|\byou (?:sent|charged|owe)|\byour last\b",
    r"\b(?:refund|cancel|terminate|replacement|parcel|(?<!in )order|half|instead|still|again"
    r"|today|yesterday|arrived|broke|broken)\b|\bformal notice|\bwill not pay",
    r"我[们司方](?:需要|要|想|买|订|收到|将)|怎么|你们|贵司|订单|退[款货]|换货|取消|终止|一半|昨天|今天",
)
_ANY_TOPIC = any_of(
    _LEGAL.pattern,
    r"private|proprietary|recipient|addressee|intended|in error|mistake|views|opinion|details"
    r"|printing|you print|outside|external|registered|regulated|responsib|prohibit|fraud|monitored"
    r"|recorded|秘密|收件人|[误错]收|不代表|账[户号]|环[保境]|外部|禁止|诈骗",
)


class ClassifiedSentence(NamedTuple):
    """A sentence, with the signs that it is or is not part of a legal notice."""

    text: str
    statements: frozenset[str]
    """The kinds of notice that it gives."""
    personal: bool
    """It asks, says "I", or names a matter of the writer's own."""
    boilerplate: bool
    """It gives a notice, or is an impersonal legal remark on mail."""

    @property
    def is_about_any_mail(self) -> bool:
        return not self.statements.isdisjoint(_ABOUT_ANY_MAIL)


def classify(text: str) -> ClassifiedSentence:
    """Return the sentence with the kinds of notice that it gives, and whether it is personal."""
    plain = normalised(text)
    patterns = (_ABOUT_ANY_MAIL | _SUPPORTING).items()
    statements = frozenset(kind for kind, pattern in patterns if pattern.search(plain))
    # "If you have this by mistake, please tell me" is a notice, for all its "me".
    first_person = "misdelivery" not in statements and _FIRST_PERSON.search(plain)
    if first_person or _OWN_MATTER.search(plain):
        return ClassifiedSentence(text, frozenset(), personal=True, boilerplate=False)
    remark = _LEGAL.search(plain) and _OF_MAIL.search(plain) and not _PARTICULAR.search(plain)
    boilerplate = bool(statements or remark or _CLOSING.fullmatch(plain))
    return ClassifiedSentence(text, statements, personal=False, boilerplate=boilerplate)


def may_have_notice(text: str) -> bool:
    """Return whether `text` is worth classifying sentence by sentence. Most mail is not."""
    return bool(_ANY_TOPIC.search(normalised(text)))
