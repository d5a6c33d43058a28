"""Decides on a ticket as a person would who knows what its case expects."""

from collections.abc import Mapping

from deskhand.cli.evaluation.results import CaseResult
from deskhand.contracts.documents import Article
from deskhand.features.tickets.requests import Approve, Edit

OWN_WORDS = "A reviewer answered this in their own words."
REPLY_LENGTH = 1_000


def review(result: CaseResult, articles: Mapping[str, Article]) -> Approve | Edit | None:
    """Return the decision that the case calls for.

    It is None for a ticket that no person sees, or whose case cannot tell right from wrong.
    """
    if result.handoff is None or result.right is None:
        return None
    if result.right:
        return Approve(decision="approve")
    expect = result.expect
    cited = tuple(key for key in expect.articles if key in articles)
    reply = articles[cited[0]].body[:REPLY_LENGTH] if cited else OWN_WORDS
    correction = expect.model_dump(include={"intent"})
    return Edit(decision="edit", reply=reply, articles=cited, action=False, **correction)
