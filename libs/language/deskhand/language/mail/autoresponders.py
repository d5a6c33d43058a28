"""Notices text that sounds like an autoresponder or a bounce.

That is only a guess. It withholds an automatic reply, so that no two machines talk to each other,
and a person decides.
"""

import re

from deskhand.language.phrases import END, START, any_of, normalised

OPENING = 300
"""A machine says what it is within this many characters."""

_MACHINE_LABEL = any_of(
    r"[\[(【]?(?:auto(?:matic|mated)?[ -]?(?:reply|response)|out of (?:the )?office(?: autoreply)?"
    r"|auto|自动[回答]复) ?(?:[:\])】]|$)"
)
_BOUNCE_LABEL = any_of(
    r"delivery (?:status )?notification ?[(:]|undelivered mail returned to sender|returned mail:",
    r"mail delivery failed: returning|(?:failure notice|undeliverable mail)$"
    r"|postmaster notify:|系统退信",
)
# A parcel can be undeliverable too, so these count only with a mail server's words in the text.
_FAILURE_LABEL = any_of(
    r"\W*(?:undeliver|returned|(?:non.?|mail |message )?delivery (?:fail|report|status)"
    r"|mail system error|退信|未送达|无法[投送]|邮件投递)"
)
_SERVER_WORDS = any_of(
    r"\b[45]\d\d[ -]#?[45]\.\d\.\d|\bsmtp\b|mailer-daemon|postmaster|\buser unknown|\bunknown user",
    r"\b(?:recipients?|mailbox)\b[^@]{0,80}@|\bmail (?:system|server)\b|邮件服务器"
    r"|邮箱不存在|退信原因",
)
_BOUNCE_SAYS = any_of(
    r"\b(?:your|the following|this) (?:e-?mail|mail|message)\b[^?]{0,120}?"
    r"(?:n't|\bnot|\bcannot)(?: yet)?(?: be| been)? delivered",
    r"\b(?:unable|n't able|not able|failed) to deliver (?:your "
    r"|the )?(?:following )?(?:e-?mail|mail|message)",
    r"\bdelivery (?:to the following|has failed to these) (?:recipient|address)",
    r"\bfollowing (?:address|recipient)\S* (?:had|has|have|failed|could not|was|were)\b",
    r"^(?:hi\. )?this is the \S+(?: \S+){0,2} (?:program|system|agent)\b.{0,12} at ",
    r"\bcreated automatically by (?:the )?mail|^the original message was received at ",
    r"^this is an? (?:\S+ ){0,3}(?:abuse|failure|delivery status) (?:report|notification)",
    r"您(?:发送)?的邮件.{0,40}(?:无法|未能|不能)(?:投递|送达|发送)|邮件被退回",
)
_A_PERSON = any_of(r"\?|\b(?:i(?!'m (?:sorry to|afraid))|me|my|our)\b|我")
_MACHINE_SAYS = any_of(
    START + r"this (?:is an? |(?:e-?mail|message|reply) (?:is|was) (?:an? )?)"
    r"(?:auto(?:matic|mated)|automatically generated|auto-generated|out-of-office)"
    rf"(?: (?:reply|response|message|e-?mail|notification)\b|{END})",
    START + r"this (?:mailbox|inbox|address) is (?:not |un|no longer )monitored",
    START + "(?:这是|[此本]邮件[为是由]|此为)(?:一[封条])?(?:系统)?.{0,8}自动(?:回复|发送|发出)"
    f"(?:的?(?:邮件|消息))?{END}",
)
_CALLS_ITSELF_A_REPLY = any_of(r"\bauto(?:matic|mated)?[ -]?(?:reply|response)\b|自动[回答]复")
_AWAY = any_of(
    r"\bi(?: am|'m| will be) (?:currently )?(?:out of (?:the )?office|away|on (?:\w+ )?"
    r"(?:leave|vacation|holiday))",
    "休假|不在办公室|出差",
)
_AWAY_TOO = any_of(
    r"\b(?:limited|no) access to (?:my )?e-?mail|\bfor (?:anything )?urgent\b",
    r"\b(?:reply|respond|get back)\b.{0,30}\b(?:on|when|upon|after) (?:i|my) (?:return|am back)",
    "无法(?:及时|亲自)?(?:回复|查[看收](?:您的)?邮件)|如有急事|紧急事[务宜项]",
)
_COURTESY = any_of(
    r"^(?:hi|hello|dear \w+|thanks?(?: you)?(?: for .*)?|(?:\w+ )?regards|[你您]好|谢谢|感谢.*)$",
    r"\b(?:mailbox|inbox)\b|\b(?:do not|don't) (?:reply|respond)|\breceived your\b",
    r"\b(?:we|i)(?:'ll| will) (?:be in touch|be back|reply|respond|get back|return)\b",
    r"^(?:and |i am |i'm )?(?:back|returning|until) |\burgent\b|^(?:please )?(?:contact|call) ",
    "请勿(?:直接)?回复|无需回复|已收到|尽快(?:给您)?回复|请联系|请致电|敬请谅解",
)
_STOCK_PHRASES = (_MACHINE_SAYS, _AWAY, _AWAY_TOO, _COURTESY)
_CLAUSE_END = re.compile(r"[.:](?: |$)|[!,;。\n]")
_OWN_CONCERN = any_of(
    r"\?|\bhow (?:do|can|to)\b|\bi (?:need|want|got|get|keep|received|cannot|can't)\b",
    r"\b(?:my|our) (?:order|parcel|package|account|card|payment|delivery)|\brefund|\byou sent",
    r"\bnot work|n't work|\bplease (?:help|fix|send|deliver|cancel|hold|change)",
    "怎么|如何|为什么|吗|我[想要]|我的(?:订单|账|快递|包裹)|退款|帮我|发货|不生效|失效",
)


def sounds_automatic(text: str, subject: str | None, *, whole: str) -> bool:
    """Return whether the writer's own `text` reads as a machine's. `whole` also has its quotes.

    Mail programs label the subject. People also say that they are away, or speak of automatic
    mail, so with no such label every clause must be a stock phrase, and nothing may be asked.
    """
    text, subject = normalised(text), normalised(subject or "")
    if _MACHINE_LABEL.match(subject):
        return not _OWN_CONCERN.search(text.replace("?", ""))  # they too ask "Need help?"
    if _is_bounce(whole[: 2 * OPENING], subject):
        return True
    opening = text[:OPENING]
    claims = (
        _MACHINE_LABEL.match(opening)
        or _MACHINE_SAYS.search(opening)
        or (_AWAY.search(opening) and _AWAY_TOO.search(text))
    )
    if not claims or _OWN_CONCERN.search(text):
        return False
    if _CALLS_ITSELF_A_REPLY.search(opening):  # unlike a contact form's "automatic message"
        return True
    clauses = (clause.strip() for clause in _CLAUSE_END.split(_MACHINE_LABEL.sub("", text)))
    return all(any(p.search(clause) for p in _STOCK_PHRASES) for clause in clauses if clause)


def _is_bounce(opening: str, subject: str) -> bool:
    """Return whether it is a bounce. That quotes the failed mail, so only its start is read."""
    opening = normalised(opening)
    found = _BOUNCE_SAYS.search(opening)
    is_labelled = _BOUNCE_LABEL.match(subject)
    if not found and (is_labelled or _FAILURE_LABEL.match(subject)):
        found = _SERVER_WORDS.search(opening)
    before = opening[: found.start() if found else OPENING]
    return bool(found or is_labelled) and not (
        _A_PERSON.search(before) or _OWN_CONCERN.search(before)
    )
