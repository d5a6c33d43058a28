"""Reads what a customer asks to have done about an order, from the wording alone.

Words cannot be listed for every way of not asking for a refund. So an action is wished for only in
a clause that has the form of a request, and only a few whole sentences count as plain. A person
reads the rest.
"""

import re
from typing import NamedTuple

from deskhand.contracts.after_sales import Wish
from deskhand.contracts.enums import ActionKind
from deskhand.language.terms import fold
from deskhand_orders.request_grammar import asks_for


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.ASCII)


_NAMES = {
    ActionKind.REFUND: _pattern(
        r"\b(?:refund(?:ed)?|money back|reimburse\w*)\b",
        r"\breturn (?:it|them|these|this|my|the|order)\b",
        "退款|退钱|钱退|退货|退掉|退了",
    ),
    ActionKind.REPLACEMENT: _pattern(
        r"\b(?:replacement|(?:replace|exchange) (?:it|them|these|this|my|the order))\b",
        r"\b(?:it|them) (?:replaced|exchanged)\b|\ban exchange\b",
        "换货|换新|换一(?:[副台只件部]|个(?=[吧新]|$))|补发(?!.{0,8}发票)",
    ),
    ActionKind.COUPON: _pattern(r"\b(?:an?|some) (?:coupon|voucher|compensation)\b", "优惠券|补偿"),
}
_STATUS = _pattern(
    r"\b(?:where(?:'s| is| are)|status of|track|when will|when does) (?:my|the|order)\b"
    r"(?:(?<=order)|.{0,20}\b(?:order|parcel|package|delivery)\b)(?! (?:confirm|number|history))",
    "(?:订单|快递|包裹|物流).{0,20}(?:到哪|什么时候[能才]?[到发]|还没到|发货了[吗没])|(?:订单|物流)的?状态",
)
_STATUS_WORDS = _pattern(
    r"\b(?:status|track(?:ing)?|parcel|package|delivery|arrive|come|ship|shipped|delivered|get"
    r"|tell|know|check|like|want|now|yet|currently|placed|good (?:morning|afternoon|evening))\b",
    "订单号?|快递|包裹|物流|状态|到哪[儿里]?|什么时候[能才]?[到发][货达]?|还没到|发货了[吗没]",
    "现在|帮我|[请想查看问买]",
)
_ASKS = _pattern(
    r"\b(?:want|wanna|like|need|demand|expect|request(?:ing)?|prefer|appreciate|please|pls)\b",
    r"\b(?:give|send|issue|process|(?:can|could|may) (?:i|you|we))\b",
    r"^(?:just |so |then )?(?:refund|replace|exchange|reimburse)\b",
    "[要想请能吧]|可以|给我|帮我|麻烦|希望|赶紧|^(?:退款|退钱|退货|换货)",
)
_DECLINES = _pattern(
    r"(?:n't|\b(?:dont|not|no|never|without|instead of|rather than))"
    r"(?: (?:ever|really|want|need|like|request|asking|looking|for|to|an?|the|my|any))* $",
    "(?:不[想要用需是必]要?|(?<![特级区分])别|无需|没有?要求|不)(?:给我|申请)?$",
)
_WITHDRAWS = _pattern(
    r"\b(?:never ?mind|no wait|forget (?:it|that)|cancel (?:that|this|my) request)\b",
    r"\b(?:they|it) works? (?:fine )?now\b|\bi(?:'ll| will) keep (?:it|them)\b",
    "算了|不退了|不换了|已经好了|又好了",
)
_NEGATES = _pattern(r"n't\b|\b(?:not|never|cannot)\b", "不想|没")
# These may take a request back, or be about something else. A person can still make the action.
_MAY_WITHDRAW = _pattern(
    r"^(?:no|nope)(?: thanks?(?: you)?)?$|\bno (?:need|longer)|\bkeep(?:ing)? (?:it|them|the)\b",
    r"\b(?:cancel(?! (?:my |the )?order)|withdraw|ignore|disregard|scra(?:tch|p)|hold)\b",
    r"\bchanged? (?:of )?(?:my )?(?:mind|heart)",
    r"\b(?:after all|instead|rather)\b|\b(?:fixed|sorted|solved|resolved)\b(?<!be fixed)",
    "^不$|不[用要必]了|取消(?!订单)|撤[销回]|留着|[先别]{2}|先不|不需要|改主意|解决了",
)
# A refund that is under way, or the rules in general.
_ANOTHER_MATTER = _pattern(
    r"\b(?:refund|return|replacement) (?:polic|status|terms|process)|\b(?:was|were) refunded",
    r"\b(?:where is|how long|when will|requested|promised|waiting for)\b",
    "进度|到账|多久|什么时候|政策|规则|流程|申请[了过]|[已没未]收?到.{0,3}退款|优惠券.{0,6}[用过]",
)
_NOT_THE_WHOLE_PRICE = _pattern(
    r"\b(?:charged|billed|paid)(?: \w+){0,3} twice|\b(?:duplicate|double)[ -](?:charg|pay|bill)",
    r"\b(?:partial\w*|difference|overcharged|postage)\b|\d ?% (?:refund|back)",
    r"\b(?:shipping|delivery) (?:fee|cost|charge)|\brefund the (?:shipping|delivery)",
    "重复[扣付支收]|[扣付]了?两[次笔]|多扣|差价|运费|部分退|退款?一半",
)

_THING = r"(?P<thing>[\w #/'-]{1,60}?)"
_WANT = (
    r"(?:(?:i|we)(?: just| now| really)?(?: want| need| demand|(?: would|'d) like)"
    r"|(?:please )?(?:give|send|issue) (?:me|us)|please (?:send|issue))"
)
_WANT_ZH = "(?:我现在|我)?(?:要求|想要|想|要|需要|[想要]?申请)"
_PLEASE_ZH = (
    "(?:请|麻烦|(?=[给帮]我))(?:你们)?(?:[给帮]我)?(?:[给把]?(?P<thing>.{1,30}?))??(?:办理)?"
)
_PLAIN = {
    ActionKind.REFUND: (
        rf"{_WANT} (?:a |my |our )?(?:full )?(?:refund|money back)(?: (?:for|on) {_THING})?",
        rf"(?:please )?refund {_THING}",
        f"{_WANT_ZH}(?:全额)?(?:退货)?退[款钱]",
        f"{_PLEASE_ZH}(?:全额)?(?:退货)?退[款钱]",
    ),
    ActionKind.REPLACEMENT: (
        rf"{_WANT} (?:a replacement|an exchange)(?: for {_THING})?",
        rf"please (?:replace|exchange) {_THING}",
        f"{_WANT_ZH}换货",
        f"{_PLEASE_ZH}换货",
    ),
    ActionKind.COUPON: (rf"{_WANT} a (?:coupon|voucher)", f"{_WANT_ZH}一?张?优惠券"),
}
_COURTESY = _pattern(
    r"(?:many )?thanks?(?: you)?(?: \w+)?|please|(?:\w+ )?regards|谢谢[你您]?|多谢"
)
_DOUBT = _pattern(
    r"\?|\b(?:if|unless|otherwise|failing|or else|in case|should|until|maybe|might)\b",
    r"\b(?:later|said|says|wrote|original message|from:|keep|only one|half|part)(?!\w)",
    r"(?:n't|\bnot|\bnever|不要|别) ?,",
    # The terms would have them send back what they do not have.
    r"(?:n't|\b(?:not|never))(?: \w+){0,2} (?:arriv|receiv|deliver|c[ao]me\b|g[eo]t\b|show)",
    r"\b(?:empty|missing|lost|stolen|returned|sent (?:it|them) back)\b",
    "[没未]有?(?:收到|到|送到)|[寄退]回|空的|丢",
    "如果|要是|否则|不然|的话|万一|再.{1,10}就|或者|可能|以后|[吗么说]|一半|留下|写道|原始邮件",
)
_CLAUSE = re.compile(r"[,;:!?。\n]|\.(?!\d)|\b(?:and|so|but)\b|所以|但是?", re.ASCII)


class OrderRequest(NamedTuple):
    """What a customer asks to have done about an order, and how plainly."""

    wish: Wish
    plain: bool
    """It is asked for outright, as the last word, and nothing casts doubt on it."""
    thing: str = ""
    """What a plain request says that it is for. Of a status question, all its other words."""


_UNCLEAR = OrderRequest("status", plain=False)
"""It speaks of a remedy without asking for it. A person sees the order, and no action."""


def request_in(text: str) -> OrderRequest | None:
    """Return the last wish that is not taken back. Quoted lines are not the customer's words."""
    lines = fold(text).replace("’", "'").splitlines()
    own = "\n".join(line for line in lines if not line.lstrip().startswith(">"))
    if not any(name.search(own) for name in _NAMES.values()):
        return (
            OrderRequest("status", True, _STATUS_WORDS.sub(" ", own))
            if _STATUS.search(own)
            else None
        )
    clauses = [clause for part in _CLAUSE.split(own) if (clause := " ".join(part.split()))]
    wish = _last_wish(clauses)
    if wish is None or _NOT_THE_WHOLE_PRICE.search(own):
        return None
    if wish == "status":
        return _UNCLEAR
    *before, last = [clause for clause in clauses if not _COURTESY.fullmatch(clause)] or [""]
    asked = _outright(wish, last)
    others = (clause for clause in before if any(name.search(clause) for name in _NAMES.values()))
    if asked and not _DOUBT.search(own) and all(_agrees(wish, clause) for clause in others):
        return OrderRequest(wish, plain=True, thing=asked.groupdict().get("thing") or "")
    return OrderRequest(wish, plain=False)


def is_only_a_choice(answer: str) -> bool:
    """Return whether an answer to "which order?" is too short to say more than which."""
    return len(answer.split()) <= 4 and len(answer) <= 30 and not _DOUBT.search(answer.casefold())


def _last_wish(clauses: list[str]) -> Wish | None:
    """Return the last action asked for, or "status" if the last word on it is no request."""
    wish: Wish | None = None
    for clause in clauses:
        if _WITHDRAWS.search(clause):
            wish = None
        elif wish and _MAY_WITHDRAW.search(clause) and not _NEGATES.search(clause):
            wish = "status"
        named = [(found, kind) for kind, name in _NAMES.items() if (found := name.search(clause))]
        for found, kind in sorted(named, key=lambda pair: pair[0].start()):
            if _DECLINES.search(clause[: found.start()][-60:]):
                wish = None if wish is kind else wish
            elif _ANOTHER_MATTER.search(clause):
                continue
            elif _ASKS.search(clause) and asks_for(clause, found):
                wish = kind
            elif wish is kind or _ASKS.search(clause):
                wish = "status"
    return wish


def _outright(wish: ActionKind, clause: str) -> re.Match[str] | None:
    forms = (re.fullmatch(f"(?:{form})(?: please| now|吧)?", clause) for form in _PLAIN[wish])
    return next(filter(None, forms), None)


def _agrees(wish: ActionKind, clause: str) -> bool:
    """Return whether an earlier mention is only a subject line, or the same request again."""
    asked = _outright(wish, clause)
    subject = _NAMES[wish].fullmatch(re.sub(" request|申请", "", clause))
    return bool(subject or (asked and not asked.groupdict().get("thing")))
