"""Finds a ticket's resolution among the comments that Jira and Zendesk export."""

import re
from collections.abc import Sequence

_JIRA_COMMENT = re.compile(r"[^;\n]{0,30}\d:\d\d[^;\n]{0,15};([^;\n]*);(.*)", re.DOTALL)


def last_answer(
    comments: Sequence[object], *, customer: str | None, body: str | None
) -> str | None:
    """Return the last comment that is not the customer's, private, or the ticket itself."""
    for comment in reversed(comments):
        author, text = _parse(comment)
        if text and text != body and (author is None or author != customer):
            return text
    return None


def _parse(comment: object) -> tuple[str | None, str]:
    if isinstance(comment, dict):
        text = comment.get("body") if comment.get("public", True) else None
        return str(comment.get("author_id")), str(text or "").strip()
    text = str(comment or "").strip()
    match = _JIRA_COMMENT.fullmatch(text)
    return (match[1].strip(), match[2].strip()) if match else (None, text)
