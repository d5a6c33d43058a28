"""Tells a plain yes from every other response to an action's terms.

A yes that is missed costs a person's glance, and a false one moves money. So only these few words
count, and they must make up the whole message.
"""

import re

from deskhand.contracts.after_sales import Action
from deskhand.contracts.enums import ActionKind
from deskhand.language.terms import fold

LONGEST_YES = 120

_YES = (
    r"yes|yep|yeah|ok(?:ay)?|sure|(?:i )?confirm(?:ed)?|(?:i )?agreed?|(?:i )?accept|go ahead"
    r"|proceed|do it|(?:that is|that's) (?:right|correct|fine)"
    "|我?(?:确认|确定|同意)|是的?|对的?|好的?|可以|没问题"
)
_OUTRIGHT_YES = re.compile(r"\b(?:yes|yep|yeah|please)\b|是的|需要|要的", re.ASCII)
_COURTESY = (
    r"hi|hello|please|(?:many )?thanks|thank you(?: very much)?"
    r"|(?:to|with) (?:the|these|those) terms"
    r"|嗯+|[你您]好|谢谢[你您]?|多谢|麻烦了|请"
)
_THE_ACTION = {
    ActionKind.REFUND: "(?:with )?the refund|refund(?: it| them| me)?|退款吧?",
    ActionKind.REPLACEMENT: "(?:with )?the replacement|replace (?:it|them)|换货吧?",
    ActionKind.COUPON: "(?:with )?the coupon",
}
_WORDS = {
    kind: re.compile(
        rf"(?:(?P<yes>{_YES})|{_COURTESY}|{action})(?![a-z])|[\s.,!。、~\"“”*👍🙏🙂😊]"
    )
    for kind, action in _THE_ACTION.items()
}


def says_yes(text: str) -> bool:
    """Return whether `text` has an outright yes, beside whatever else."""
    return bool(_OUTRIGHT_YES.search(fold(text)))


def is_plain_yes(text: str, action: Action) -> bool:
    """Return whether `text` agrees to the action, and says nothing else."""
    if len(text) > LONGEST_YES:
        return False
    folded = fold(text).replace("’", "'")
    folded = re.sub(rf"(?:of |for )?(?<![\d.,]){re.escape(fold(action.amount_text))}", "", folded)
    found = list(_WORDS[action.kind].finditer(folded))
    return sum(len(piece[0]) for piece in found) == len(folded) and any(p["yes"] for p in found)
