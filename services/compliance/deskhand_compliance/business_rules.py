"""Checks a draft against the operator's phrases and the after-sales policy's decision."""

import re
from collections.abc import Iterator, Sequence

from deskhand.contracts.after_sales import Claim
from deskhand.contracts.payloads import CheckDraft
from deskhand.infra.settings.compliance import ComplianceSettings
from deskhand.language.terms import fold

_REMEDY = re.compile(
    r"\b(?:refund|return|exchang|replac|coupon|voucher|money|eligible)|退|换|补发|优惠券", re.I
)


def phrase_faults(task: CheckDraft, settings: ComplianceSettings) -> Iterator[str]:
    """Yield a reason for each forbidden phrase that is there, and each required one that is not."""
    required = settings.required_phrases.get(task.draft.language or task.evidence.language, ())
    if not required and not settings.forbidden_phrases:
        return
    text = _folded(task.draft.text)
    for phrase in settings.forbidden_phrases:
        if re.search(_as_words(_folded(phrase)), text):
            yield f"The draft has the forbidden phrase “{phrase}”."
    for phrase in required:
        if _folded(phrase) not in text:
            yield f"The draft lacks the required phrase “{phrase}”."


def action_faults(task: CheckDraft) -> Iterator[str]:
    """Yield a reason if the draft's action is not the one that the policy grants."""
    granted, proposed = task.claim.action if task.claim else None, task.draft.action
    if proposed != granted:
        yield (
            f"The draft's action is {proposed or 'none'}, "
            f"but the one that the policy grants is {granted or 'none'}."
        )


def statement_faults(claim: Claim, text: str, own: Sequence[str]) -> Iterator[str]:
    """Yield the reasons why the draft could contradict the policy's statement.

    Beside the statement, only an article's very words may speak of a remedy.
    """
    if claim.statement not in text:
        yield f"The draft must have this statement, word for word: {claim.statement[:9_000]}"
    for sentence in own:
        if _REMEDY.search(sentence):
            yield (
                f"“{sentence[:200]}” could contradict the verdict on the order. "
                "Leave refunds, returns and replacements to the statement."
            )


def _folded(text: str) -> str:
    return " ".join(fold(text).replace("’", "'").split())


def _as_words(phrase: str) -> str:
    """Return a pattern for the phrase.

    A phrase is not found inside a longer word, but Chinese has no borders between its words.
    """
    return rf"(?<![a-z](?=[a-z])){re.escape(phrase)}(?!(?<=[a-z])[a-z])"
