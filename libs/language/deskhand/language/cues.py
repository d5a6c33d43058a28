"""Finds what a message says about the conversation itself, in English and Chinese.

A cue that is missed costs little: the ticket takes its usual course. A false one could silence a
customer. So the cues that do so must account for the whole message.
"""

import re
from collections.abc import Iterator

from deskhand.contracts.enums import Cue
from deskhand.language.phrases import END, START, any_of, normalised
from deskhand.language.terms import length, words

LONGEST_THANKS = 200


_WHO = (
    r"human(?: being)?|person|people|agent|representative|rep|operator|advis[eo]r|manager"
    r"|supervisor|some(?:one|body)|member of (?:your )?staff"
)
_ANYONE = any_of(_WHO, "人|经理|主管")
_PERSON = (
    r"(?:(?:an?|the|your|some) )?(?:(?:real|actual|live|human|support|customer service) ){0,2}"
    f"(?:{_WHO})"
    r"(?![\w'-]| (?:resources?|rights|error|account|role|permission|access|at my|from my|in my))"
)
_WANT = r"(?:want|wanna|need|like|demand|prefer|let me|(?:can|could|may|do) (?:i|we)|please)"
_WANTS_PERSON = any_of(
    rf"(?:{START}|\b{_WANT}(?: \w+){{0,2}} )(?:talk|speak|chat) (?:to|with) {_PERSON}",
    rf"\b(?:(?:connect|transfer|put|pass) me(?: through| on| over)? (?:to|with)|get me) {_PERSON}",
    rf"\b(?:want|need|demand|like|give me|(?:can|could) i (?:get|have)|is there) "
    rf"(?=an? (?:real |actual |live )|a human){_PERSON}",
    rf"\A{_PERSON}(?:,? (?:please|pls|now))?[.!? ]*\Z",
    rf"{START}(?=(?:an? )?(?:human|real|live|agent)){_PERSON},? (?:please|pls|now){END}",
    "(?:转接?到?|找|要|接|叫|联系|呼叫|换|有没有)一?[个下位]?(?:你们的?)?"
    "(?:人工(?!智能|费|成本|审核|翻译|录入|安装|草|湖)|真人(?!秀|模特|图|照)|活人|经理|主管)",
    r"^人工(?:客服|服务)?[呢吗啊]?\W*$|[跟和与](?:真人|人工客服|人工)(?:说|聊|沟通|对话|谈)",
)
_NEGATION = any_of(
    r"(?:n't|\b(?:dont|not|no|never|without))(?: (?:really|even|need|want|have|to))* ?$",
    "(?:不[想要用需必]?要?|无需|别)(?:再|给我|帮我)?$",
)

_FAILS = r"(?:(?:did|does|do|has|is|was)(?: not|n'?t)|won'?t|will not|not) (?:really )?"
_COMPLAINT = any_of(
    rf"(?:\b(?:that|those steps|these steps|your \w+|the (?:steps|link|article|fix|answer))"
    rf"|(?:{START}|\bbut )(?:it|this)) (?:still )?{_FAILS}(?:help|work|fix|solve|answer|useful)",
    rf"{START}{_FAILS}(?:help\w*|work\w*|useful){END}",
    r"\bstill (?:broken|fail\w*|happen\w*|the same|stuck|nothing|no (?:luck|good|change)"
    r"|(?:get|see|hav)\w* the same|(?:can(?:'?t|not)|won'?t)\b)",
    rf"\bstill {_FAILS}(?:work|help|fix|connect|pair|load|open|resolve|solve)",
    r"\b(?:no luck|(?:was|is|of) no help|unhelpful|nothing (?:has )?changed|made no difference)\b",
    r"\b(?:not what i (?:asked|meant)|thanks for nothing|wrong answer|already tried (?:that|it))\b",
    r"\b(?:none of (?:that|this|it|these|those) (?:help|work)|(?:problem|issue|error) persists)",
    rf"{START}same (?:problem|issue|error|thing)",
    r"(?:还是|仍然|依然|依旧|照样)(?:不行|不能|不可以|没用|没好|坏的|无法|报错|失败|一样|老样子|\S{1,2}不[上了开到进])",
    "(?:没有?(?:什么)?(?:用|帮助|效果)|不管用|不起作用)(?:啊|呀)?(?= ?(?:[.!?,;。~]|$))",
    "(?:没有?|未)解决|答非所问|不是我(?:问|想问|要问)的|问题(?:还在|依旧|仍在)|试[过了]{1,2}.{0,4}不行",
    rf"{START}不行{END}",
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

_ASKS = any_of(
    r"\?|\b(?:how|where|when|what|why|which) (?:do|can|to|is|are|will|does|long|much|many)\b",
    r"\bi(?: want| need| would like|'d like)\b|\b(?:can|could) (?:i|you)\b",
    "怎么|怎样|如何|哪|多久|多少|什么|吗|请问|我[想要]",
)
_NEEDS_CONTEXT = any_of(
    r"\b(?:it|that|this|them|they|these|those|there|one|same|instead|then|you (?:said|mean))\b",
    r"\A(?:and|but|or|so|what about|how about|what if)\b",
    "[它这那]|刚才|上面|[你您]说|然后|呢",
)
_NEW_MATTER = any_of(
    r"\b(?:another|different|separate|new|one more|unrelated) (?:question|thing|topic|matter)\b",
    "另外|另一个问题|还有一?个问题|再问",
)


def cues_in(text: str, *, follows: bool) -> Iterator[Cue]:
    """Yield a message's cues. Most mean something only in one that `follows` others."""
    text = normalised(text)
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
    elif not (_ASKS.search(text) or re.search(_THANKS, text)):
        yield Cue.REMARK


def _wants_a_person(text: str) -> bool:
    return any(
        not _NEGATION.search(text[max(0, found.start() - 30) : found.start()])
        for found in _WANTS_PERSON.finditer(text)
    )


def _pleasantry(text: str) -> Cue | None:
    """Return the cue of a message that is only a pleasantry. "I'll try, thanks" is no verdict."""
    if len(text) > LONGEST_THANKS:
        return None
    found = list(_PLEASANTRY.finditer(text))
    if sum(len(piece[0]) for piece in found) < len(text):
        return None
    kinds = {piece.lastgroup for piece in found}
    if "solved" in kinds:
        return Cue.SOLVED
    if "thanks" in kinds and "try" not in text and "试" not in text:
        return Cue.THANKS
    return Cue.ACKNOWLEDGES if kinds - {None} else None


def _stands_alone(text: str) -> bool:
    if _NEW_MATTER.search(text):
        return True
    return length(text) >= 3 and bool(words(text)) and not _NEEDS_CONTEXT.search(text)
