"""Recognises courtesy: sentences that need no evidence, because they tell the customer nothing."""

import re
from collections.abc import Iterable

from deskhand.language.promises import promise
from deskhand.language.terms import length
from deskhand_compliance.clauses import COURTESY, OUTCOMES, SUPPOSES, Clauses

CONNECTIVE = 2
"""Words."""

_ACKNOWLEDGES = re.compile(
    r"(?:hi|hello|dear|thanks?(?: you)? for|(?:(?:I|we)(?:'m|'re| am| are) )?(?:\w+ )?sorry"
    r"|(?:I|we) (?:understand|apologi[sz]e)|regarding)\b"
    r"|.{0,4}(?:抱歉|理解|了解到|感谢|关于|尊敬的)|.{1,4}[您你]好$",
    re.IGNORECASE,
)
_GRANTS = re.compile(r"\b(?:can|will|may|get|receive|owe)\b(?!'t| not)|可以|[将会]", re.IGNORECASE)
_LEADS_IN = re.compile(
    r"\b(?:steps|following|worry|here(?: is|'s) (?:how|what))\b|步骤|以下|如下", re.I
)
_HOPES = re.compile(r"\b(?:hope|help|to (?:fix|solve|resolve))|希望|帮|协助", re.IGNORECASE)
_AFFIRMS = re.compile(r"\b(?:can|will|is|do|does|did)\b|可以|[是能会对有]", re.IGNORECASE)
_OFFERS_HELP = re.compile(
    r"\b(?:we|I)(?:'ll| will) (?:be (?:\w+ )?(?:happy|glad) to |gladly )?(?:help|assist)"
    r"(?: you)?(?: further)?\W*$"
    r"|我们?[会将]?(?:很乐意|竭诚|继续|进一步)(?:为您(?:提供)?(?:服务|帮助)|[帮协]助您)\W*$",
    re.IGNORECASE,
)
_GETS_IN_TOUCH = re.compile(
    r"\b(?:will|'ll) (?:\w+ )?(?:contact|e-?mail|message|write|reply|respond|reach|get back)"
    r"|\b(?:I|we)(?:'ve| have)? (?:contacted|asked|messaged)|[会将].{0,4}(?:联系|回复|告知)",
    re.IGNORECASE,
)


def is_courtesy(statement: Clauses, url: str | None, echoes: Iterable[str] = ()) -> bool:
    """Return whether the statement is only polite, or points to `url`.

    An acknowledgement may repeat the `echoes`, but of their figures only codes and model names.
    """
    text = statement.text
    content_terms = statement.terms.keys() - COURTESY - {url and url.rstrip("/")}
    if promise(_OFFERS_HELP.sub("", text)) or _GETS_IN_TOUCH.search(text):
        return False
    if _ACKNOWLEDGES.match(text) and not _GRANTS.search(text):
        return (
            not content_terms.difference(echoes)
            and content_terms & statement.figures <= statement.codes
        )
    if content_terms or SUPPOSES.match(text):
        return not content_terms
    if statement.negates:
        return False
    if not statement.terms:  # "First" says nothing, but "you can" does
        is_connective = length(text) <= CONNECTIVE and not _AFFIRMS.search(text)
        return is_connective or bool(_LEADS_IN.search(text))
    return OUTCOMES.isdisjoint(statement.terms) or bool(
        _HOPES.search(text) or _LEADS_IN.search(text)
    )
