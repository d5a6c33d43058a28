"""What a message says about the conversation itself, in English and Chinese.

A cue that is missed costs little: the ticket takes its usual course. A false one could silence a
customer. So the cues that do so must account for the whole message.
"""

import re
from collections.abc import Iterator

from deskhand.contracts.vocabulary import Cue
from deskhand.language.terms import fold, length, words

OPENING = 300
"""A machine says what it is within this many characters."""
LONGEST_THANKS = 200


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.ASCII | re.MULTILINE)


_START = r"(?:^|(?<=[.!,;:。] )|(?<=[.!,;:。]))"
_END = r"(?= ?(?:[.!?,;。~]|$))"

_MACHINE_LABEL = _pattern(
    r"[\[(【]?(?:auto(?:matic|mated)?[ -]?(?:reply|response)|out of (?:the )?office(?: autoreply)?"
    r"|undeliverable|undelivered mail|自动[回答]复|系统退信) ?[:\])】]",
    r"delivery status notification \((?:failure|delay)\)$|undelivered mail returned to sender$",
    r"mail delivery failed: returning message to sender$",
)
_MACHINE_SAYS = _pattern(
    _START + r"this (?:is an? |(?:e-?mail|message|reply) (?:is|was) (?:an? )?)"
    r"(?:auto(?:matic|mated)|automatically generated|auto-generated|out-of-office)"
    rf"(?: (?:reply|response|message|e-?mail|notification)\b|{_END})",
    _START + r"this (?:mailbox|inbox|address) is (?:not |un|no longer )monitored",
    _START + "(?:这是|[此本]邮件[为是由]|此为)(?:一[封条])?(?:系统)?.{0,8}自动(?:回复|发送|发出)"
    f"(?:的?(?:邮件|消息))?{_END}",
)
_AWAY = _pattern(
    r"\bi(?: am|'m| will be) (?:currently )?(?:out of (?:the )?office|away|on (?:\w+ )?"
    r"(?:leave|vacation|holiday))",
    "休假|不在办公室|出差",
)
_AWAY_TOO = _pattern(
    r"\b(?:limited|no) access to (?:my )?e-?mail|\bfor (?:anything )?urgent\b",
    r"\b(?:reply|respond|get back)\b.{0,30}\b(?:on|when|upon|after) (?:i|my) (?:return|am back)",
    "无法(?:及时|亲自)?(?:回复|查[看收](?:您的)?邮件)|如有急事|紧急事[务宜项]",
)
_COURTESY = _pattern(
    r"^(?:hi|hello|dear \w+|thanks?(?: you)?(?: for .*)?|(?:\w+ )?regards|[你您]好|谢谢|感谢.*)$",
    r"\b(?:mailbox|inbox)\b|\b(?:do not|don't) (?:reply|respond)|\breceived your\b",
    r"\b(?:we|i)(?:'ll| will) (?:be in touch|be back|reply|respond|get back|return)\b",
    r"^(?:and |i am |i'm )?(?:back|returning|until) |\burgent\b|^(?:please )?(?:contact|call) ",
    "请勿(?:直接)?回复|无需回复|已收到|尽快(?:给您)?回复|请联系|请致电|敬请谅解",
)
_STOCK_PHRASES = (_MACHINE_SAYS, _AWAY, _AWAY_TOO, _COURTESY)
_CLAUSE_END = re.compile(r"[.:](?: |$)|[!,;。\n]")
_OWN_CONCERN = _pattern(
    r"\?|\bhow (?:do|can|to)\b|\bi (?:need|want|got|get|keep|received|cannot|can't)\b",
    r"\b(?:my|our) (?:order|parcel|package|account|card|payment|delivery)|\brefund|\byou sent",
    r"\bnot work|n't work|\bplease (?:help|fix|send|deliver|cancel|hold|change)",
    "怎么|如何|为什么|吗|我[想要]|我的(?:订单|账|快递|包裹)|退款|帮我|发货|不生效|失效",
)

_WHO = (
    r"human(?: being)?|person|people|agent|representative|rep|operator|advis[eo]r|manager"
    r"|supervisor|some(?:one|body)|member of (?:your )?staff"
)
_ANYONE = _pattern(_WHO, "人|经理|主管")
_PERSON = (
    r"(?:(?:an?|the|your|some) )?(?:(?:real|actual|live|human|support|customer service) ){0,2}"
    f"(?:{_WHO})"
    r"(?![\w'-]| (?:resources?|rights|error|account|role|permission|access|at my|from my|in my))"
)
_WANT = r"(?:want|wanna|need|like|demand|prefer|let me|(?:can|could|may|do) (?:i|we)|please)"
_WANTS_PERSON = _pattern(
    rf"(?:{_START}|\b{_WANT}(?: \w+){{0,2}} )(?:talk|speak|chat) (?:to|with) {_PERSON}",
    rf"\b(?:(?:connect|transfer|put|pass) me(?: through| on| over)? (?:to|with)|get me) {_PERSON}",
    rf"\b(?:want|need|demand|like|give me|(?:can|could) i (?:get|have)|is there) "
    rf"(?=an? (?:real |actual |live )|a human){_PERSON}",
    rf"\A{_PERSON}(?:,? (?:please|pls|now))?[.!? ]*\Z",
    rf"{_START}(?=(?:an? )?(?:human|real|live|agent)){_PERSON},? (?:please|pls|now){_END}",
    "(?:转接?到?|找|要|接|叫|联系|呼叫|换|有没有)一?[个下位]?(?:你们的?)?"
    "(?:人工(?!智能|费|成本|审核|翻译|录入|安装|草|湖)|真人(?!秀|模特|图|照)|活人|经理|主管)",
    r"^人工(?:客服|服务)?[呢吗啊]?\W*$|[跟和与](?:真人|人工客服|人工)(?:说|聊|沟通|对话|谈)",
)
_NOT_THAT = _pattern(
    r"(?:n't|\b(?:dont|not|no|never|without))(?: (?:really|even|need|want|have|to))* ?$",
    "(?:不[想要用需必]?要?|无需|别)(?:再|给我|帮我)?$",
)

_FAILS = r"(?:(?:did|does|do|has|is|was)(?: not|n'?t)|won'?t|will not|not) (?:really )?"
_COMPLAINT = _pattern(
    rf"(?:\b(?:that|those steps|these steps|your \w+|the (?:steps|link|article|fix|answer))"
    rf"|(?:{_START}|\bbut )(?:it|this)) (?:still )?{_FAILS}(?:help|work|fix|solve|answer|useful)",
    rf"{_START}{_FAILS}(?:help\w*|work\w*|useful){_END}",
    r"\bstill (?:broken|fail\w*|happen\w*|the same|stuck|nothing|no (?:luck|good|change)"
    r"|(?:get|see|hav)\w* the same|(?:can(?:'?t|not)|won'?t)\b)",
    rf"\bstill {_FAILS}(?:work|help|fix|connect|pair|load|open|resolve|solve)",
    r"\b(?:no luck|(?:was|is|of) no help|unhelpful|nothing (?:has )?changed|made no difference)\b",
    r"\b(?:not what i (?:asked|meant)|thanks for nothing|wrong answer|already tried (?:that|it))\b",
    r"\b(?:none of (?:that|this|it|these|those) (?:help|work)|(?:problem|issue|error) persists)",
    rf"{_START}same (?:problem|issue|error|thing)",
    r"(?:还是|仍然|依然|依旧|照样)(?:不行|不能|不可以|没用|没好|坏的|无法|报错|失败|一样|老样子|\S{1,2}不[上了开到进])",
    "(?:没有?(?:什么)?(?:用|帮助|效果)|不管用|不起作用)(?:啊|呀)?(?= ?(?:[.!?,;。~]|$))",
    "(?:没有?|未)解决|答非所问|不是我(?:问|想问|要问)的|问题(?:还在|依旧|仍在)|试[过了]{1,2}.{0,4}不行",
    rf"{_START}不行{_END}",
)

_SOLVED = (
    r"(?:(?:that|this|it|everything|all|problem|issue)(?:'s| is| has)? )?(?:all )?"
    r"(?:work(?:ed|s|ing)|helped|helps|(?:fixed|solved|sorted|resolved)(?: it| the problem)?"
    r"|did (?:it|the trick)|(?:was |very |really ){0,2}helpful|all (?:good|set))"
    r"(?: now| again| fine| perfectly| great| for me| a lot)*"
    "|(?:问题)?(?:现在|已经|已)?(?:解决|搞定|可以用?|能用|弄好|好|正常|成功)[了啦]|已解决|搞定|很?有帮助"
)
_THANKS = (
    r"(?:many )?(?:thanks?(?: you)?|thx|cheers|much appreciated)"
    r"(?: (?:so|very) much| a lot| again)?(?: for (?:your|the) (?:quick )?(?:help|reply|answer))?"
    r"|perfect|great|awesome|brilliant|excellent"
    "|(?:非常|十分|太)?(?:谢谢|感谢|多谢|谢了)(?:[你您]们?)?(?:的(?:帮助|回复|解答))?[了啦]?|太好了"
)
_ACKNOWLEDGES = (
    r"ok(?:ay)?|alright|got it|understood|i see|will do|(?:i(?:'ll| will)|will) try(?: that| it)?"
    "|好的|好吧|嗯+|收到|(?:明白|知道|了解)了?|我试(?:试|一下)看?"
)
_FILLER = r"hi|hello|and|yes|yep|bye|[\s.,!;:~。)👍🙏😊🙂-]|[你您]好|再见"
_PLEASANTRY = re.compile(
    f"(?P<solved>{_SOLVED})|(?P<thanks>{_THANKS})|(?P<acknowledges>{_ACKNOWLEDGES})|{_FILLER}"
)

_ASKS = _pattern(
    r"\?|\b(?:how|where|when|what|why|which) (?:do|can|to|is|are|will|does|long|much|many)\b",
    r"\bi(?: want| need| would like|'d like)\b|\b(?:can|could) (?:i|you)\b",
    "怎么|怎样|如何|哪|多久|多少|什么|吗|请问|我[想要]",
)
_LEANS = _pattern(
    r"\b(?:it|that|this|them|they|these|those|there|one|same|instead|then|you (?:said|mean))\b",
    r"\A(?:and|but|or|so|what about|how about|what if)\b",
    "[它这那]|刚才|上面|[你您]说|然后|呢",
)
_NEW_MATTER = _pattern(
    r"\b(?:another|different|separate|new|one more|unrelated) (?:question|thing|topic|matter)\b",
    "另外|另一个问题|还有一?个问题|再问",
)


def cues_in(text: str, subject: str | None = None, *, follows: bool) -> Iterator[Cue]:
    """Most cues mean something only in a message that `follows` others."""
    text = _plain(text)
    if _is_automatic(text, _plain(subject or "")):
        yield Cue.AUTOMATIC
        return
    if _ANYONE.search(text) and _wants_a_person(text):
        yield Cue.WANTS_PERSON
    if not follows:
        return
    if pleasantry := _pleasantry(text):
        yield pleasantry
    elif _COMPLAINT.search(text):
        yield Cue.COMPLAINT
    elif _ASKS.search(text) and _stands_alone(text):
        yield Cue.NEW_QUESTION


def _plain(text: str) -> str:
    lines = fold(text).replace("’", "'").replace("\ufeff", "").splitlines()
    return "\n".join(" ".join(parts) for line in lines if (parts := line.split()))


def _is_automatic(text: str, subject: str) -> bool:
    """Whoever asks something is no machine, whatever else they say or paste.

    Mail programs label the subject. People also say that they are away, or speak of automatic
    mail, so with no such label every clause must be a stock phrase.
    """
    if _MACHINE_LABEL.match(subject):
        return not _OWN_CONCERN.search(text)
    opening = text[:OPENING]
    claims = (
        _MACHINE_LABEL.match(opening)
        or _MACHINE_SAYS.search(opening)
        or (_AWAY.search(opening) and _AWAY_TOO.search(text))
    )
    if not claims or _OWN_CONCERN.search(text):
        return False
    clauses = (clause.strip() for clause in _CLAUSE_END.split(_MACHINE_LABEL.sub("", text)))
    return all(any(p.search(clause) for p in _STOCK_PHRASES) for clause in clauses if clause)


def _wants_a_person(text: str) -> bool:
    return any(
        not _NOT_THAT.search(text[max(0, found.start() - 30) : found.start()])
        for found in _WANTS_PERSON.finditer(text)
    )


def _pleasantry(text: str) -> Cue | None:
    """Only if the message is nothing else. "I'll try, thanks" does not say that it helped."""
    if len(text) > LONGEST_THANKS:
        return None
    found = list(_PLEASANTRY.finditer(text))
    if sum(len(piece[0]) for piece in found) < len(text):
        return None
    said = {piece.lastgroup for piece in found}
    if "solved" in said:
        return Cue.SOLVED
    if "thanks" in said and "try" not in text and "试" not in text:
        return Cue.THANKS
    return Cue.ACKNOWLEDGES if said - {None} else None


def _stands_alone(text: str) -> bool:
    if _NEW_MATTER.search(text):
        return True
    return length(text) >= 3 and bool(words(text)) and not _LEANS.search(text)
