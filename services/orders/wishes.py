"""What a customer asks to have done about an order, from the wording alone."""

import re
import unicodedata
from typing import NamedTuple

from deskhand.contracts.after_sales import Wish
from deskhand.contracts.vocabulary import ActionKind


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.ASCII)


_NAMES: dict[Wish, re.Pattern[str]] = {
    ActionKind.REFUND: _pattern(r"\b(?:refund(?:ed)?|money back|reimburse\w*)\b", "退款|退钱|钱退"),
    ActionKind.REPLACEMENT: _pattern(
        r"\b(?:replacement|(?:replace|exchange) (?:it|them|these|this|my|the order))\b",
        r"\b(?:it|them) (?:replaced|exchanged)\b|\ban exchange\b",
        "换货|换新|换一[个副台只件部]|补发",
    ),
    ActionKind.COUPON: _pattern(r"\b(?:an?|some) (?:coupon|voucher|compensation)\b", "优惠券|补偿"),
}
_RETURN = _pattern(r"\breturn (?:it|them|these|this|my|the|order)\b", "退货|退掉|退了")
_STATUS = _pattern(
    r"\b(?:where(?:'s| is| are)|status of|track|when will|when does) (?:my|the|order)\b"
    r"(?:(?<=order)|.{0,20}\b(?:order|parcel|package|delivery)\b)",
    "(?:订单|快递|包裹|物流).{0,20}(?:到哪|什么时候[能才]?[到发]|状态|还没到|发货了[吗没])",
)
_ASKS = _pattern(
    r"\b(?:want|wanna|like|need|demand|expect|request(?:ing)?|prefer|please|pls)\b",
    r"\b(?:give|send|issue|process|(?:can|could|may) (?:i|you|we))\b",
    r"^(?:just |so |and |then )?(?:refund|replace|exchange|reimburse)\b",
    "[要想请能]|可以|给我|帮我|麻烦|希望|赶紧|^(?:退款|退钱|退货|换货)",
)
_DECLINES = _pattern(
    r"\b(?:don'?t|do not|not|no|never|without|instead of|rather than|cancel)\b(?: \w+){0,4} $",
    "(?:不[想要用需是必]|别|无需|取消|不$)[^要想]{0,4}$|不想要?$",
)
_WITHDRAWS = _pattern(
    r"\b(?:never ?mind|no wait|forget (?:it|that)|changed my mind about (?:the|that|this) re\w+)",
    r"\b(?:works? (?:fine )?now|working now|i(?:'ll| will) keep (?:it|them))\b",
    "算了|不用了|不退了|不换了|已经好了|又好了",
)
# A refund that is under way, a part of the price, or the rules in general.
_ANOTHER_MATTER = _pattern(
    r"\b(?:my|the) (?:refund|replacement)\b|\b(?:refund|return|replacement) (?:polic|status)",
    r"\b(?:how long|when will|requested|promised|waiting for)\b",
    "进度|到账|多久|什么时候|政策|规则|申请[了过]|[已没未]收?到.{0,3}退款|优惠券.{0,6}[用过]",
)
_NOT_THE_WHOLE_PRICE = _pattern(
    r"\b(?:twice|duplicate|double|partial\w*|difference|overcharged|postage)\b",
    r"\b(?:shipping|delivery) (?:fee|cost|charge)",
    "重复|两次|两笔|多扣|差价|运费|部分退",
)
_TENTATIVE = _pattern(
    r"\?|\b(?:if|unless|or|otherwise|maybe|whether|how|can i|could i|know)\b",
    "如果|要是|否则|不然|或者|还是|能不能|可不可以|是否|怎么|如何|请问|吗",
)
_SENTENCE = re.compile(r"(?:[^.!?。\n]|\.(?=\d))+[.!?。]?")
_CLAUSE = re.compile(r"[,;:]|\bbut\b|但是?")


class Request(NamedTuple):
    wish: Wish
    plain: bool
    """It is asked for outright, and nothing in the text speaks against it."""


def request_in(text: str) -> Request | None:
    """The last wish that is not taken back. Quoted lines are not the customer's own words."""
    lines = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").splitlines()
    own = "\n".join(line for line in lines if not line.lstrip().startswith(">"))
    request: Request | None = None
    wavers = False
    for sentence in _SENTENCE.findall(own):
        for clause in map(str.strip, _CLAUSE.split(sentence)):
            if request and _WITHDRAWS.search(clause):
                request, wavers = None, True
            for wish, found, outright in _named(clause):
                if _DECLINES.search(clause[: found.start()][-60:]):
                    request = None if request and request.wish == wish else request
                elif _ASKS.search(clause) and not _ANOTHER_MATTER.search(clause):
                    wavers |= request is not None and request.wish != wish
                    request = Request(wish, outright and not _TENTATIVE.search(sentence))
    if request and not _NOT_THE_WHOLE_PRICE.search(own):
        return request._replace(plain=request.plain and not wavers)
    return Request("status", plain=True) if not request and _STATUS.search(own) else None


def _named(clause: str) -> list[tuple[Wish, re.Match[str], bool]]:
    """In order. A return ends in a refund, but does not ask for one outright."""
    named = [(wish, found, True) for wish, name in _NAMES.items() if (found := name.search(clause))]
    if not named and (found := _RETURN.search(clause)):
        return [(ActionKind.REFUND, found, False)]
    return sorted(named, key=lambda entry: entry[1].start())
