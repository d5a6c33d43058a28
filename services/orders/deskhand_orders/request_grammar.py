"""Tells whether a clause asks for the remedy that it names, or only speaks of it.

"Please cancel my refund request" has the words of a request for a refund. The verbs that can stand
in "cancel"'s place cannot be listed, so this lists the words that may stand between the speaker and
the remedy in a request, and what may follow it.
"""

import re

_OPENING = r"^|\b(?:i|we|please|pls|can|could|may)(?:'d|'m|'ll)? "
_ASKING = (
    r"(?:(?:want|wanna|like|need|demand|expect|request(?:ing)?|prefer|appreciate|ask|apply|claim"
    r"|(?P<gives>give|send|issue|process)|get|have|receive|help|arrange|make"
    r"|would|will|am|are|do|be|just|so|then|now|still|actually|rather|really|simply"
    r"|kindly|hereby|please|i|we|you|me|us|it|them|this|to|for|all|of) )*"
)
_DETERMINER = r"(?:(?:an?|some|(?P<definite>the|my|our))(?: \w+)? |full )?"
_BEFORE = re.compile(rf"(?:{_OPENING}){_ASKING}{_DETERMINER}$", re.ASCII)
_CLOSING = r"(?: (?:please|pls|now|asap|immediately|today|right (?:now|away)|instead))*"
_ENDS = re.compile(rf"{_CLOSING}\W*$", re.ASCII)
_GOES_ON = re.compile(
    rf"{_CLOSING} (?:for|on|of|in|by|within|from|because|as|since|if|unless|or|to (?:my|our|the)"
    r"|i|me|us|my|our|the|it|them|this|these|order|\S*\d)",
    re.ASCII,
)
_TAKES_AN_OBJECT = re.compile("(?:return|replace|exchange) |换一|补发")

_BEFORE_ZH = re.compile(
    "(?:^|(?<![给帮替把])我|(?<!申)请|麻烦|了(?=[要想]))"
    "(?:[要想能问先就只]|要求|需要|申请|可以|可不可以|能不能|能否|希望|给我|帮我|你们|现在|还是"
    "|赶紧|尽快|马上|立[即刻]|直接|全额|办理|安排|退货|一?[个张])*"
    "(?:(?:把|给(?!我)).{1,20})?$"
)
_AFTER_ZH = re.compile(r"(?:退款|[了吧吗啊呀呢]|一下|给我|处理|谢谢)*(?:\W|$)")
_LABEL = re.compile(r"\S+ request|\S\S申请")


def asks_for(clause: str, remedy: re.Match[str]) -> bool:
    """Return whether a folded `clause` asks for the `remedy` that was found in it."""
    before, after = clause[: remedy.start()][-100:], clause[remedy.end() :]
    if not before and _LABEL.fullmatch(clause):  # a subject line
        return True
    takes_an_object = _TAKES_AN_OBJECT.match(remedy[0])
    if not remedy[0].isascii():
        return bool(_BEFORE_ZH.search(before) and (takes_an_object or _AFTER_ZH.match(after)))
    request = _BEFORE.search(before)
    if request is None:
        return False
    # In "I want the refund for this order stopped", "the" shows that there is one already.
    may_go_on = request["gives"] or not request["definite"] or remedy[0] == "money back"
    return bool(takes_an_object or _ENDS.match(after) or (may_go_on and _GOES_ON.match(after)))
