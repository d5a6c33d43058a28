"""Tells the sentences that need no evidence, because they tell the customer nothing."""

import re
from collections.abc import Iterable

from deskhand.language.promises import promise
from deskhand.services.compliance.wording import COURTESY, Wording

_ACKNOWLEDGES = re.compile(
    r"(?:hi|hello|dear|thanks?(?: you)? for|(?:(?:I|we)(?:'m|'re| am| are) )?(?:\w+ )?sorry"
    r"|(?:I|we) (?:understand|see|apologi[sz]e)|regarding)\b"
    r"|.{0,4}(?:抱歉|理解|了解到|感谢|关于|尊敬的)|.{1,4}[您你]好$",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(r"(?:if|should)\b|如|若", re.IGNORECASE)


def is_courtesy(statement: Wording, url: str | None, echoes: Iterable[str] = ()) -> bool:
    """Whether it is only polite, or points to `url`.

    An acknowledgement may repeat the `echoes`, but of their figures only codes and model names.
    """
    said = statement.terms.keys() - COURTESY - {url and url.rstrip("/")}
    if promise(statement.text):
        return False
    if _ACKNOWLEDGES.match(statement.text):
        return not said.difference(echoes) and said & statement.figures <= statement.codes
    return not said and (not statement.negates or bool(_SUPPOSES.match(statement.text)))
