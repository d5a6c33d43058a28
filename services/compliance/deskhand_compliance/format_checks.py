"""Checks that need no understanding of a draft: markup, repetition, citations and language."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from deskhand.contracts.ids import order_citation
from deskhand.contracts.payloads import CheckDraft
from deskhand.language.detect import language_of
from deskhand.language.terms import length
from deskhand_compliance.evidence import EvidenceIndex, fingerprint

MIN_WORDS = 6
"""Words. Shorter texts have no certain language, and may well come again in a list."""

_MARKUP = {
    "a model's markup": re.compile(r"</?think>|<\|\w{1,30}\|>|\[/?INST\]|```", re.IGNORECASE),
    "JSON": re.compile(r"\{\s{0,20}\"\w{1,40}\" ?:|\"\s{0,20}\}\s{0,20}$|\\n"),
    "a placeholder": re.compile(
        r"\{\{?[\w .]{1,40}\}|\[[^\W\d][\w '’-]{1,40}\](?!\()|<[^\W\d][\w -]{1,40}>|\bX{3,}\b"
    ),
}
_REPETITION = re.compile(r"([^\W\d].{1,40}?)\1{4}")


def leftover_markup(text: str, evidence: EvidenceIndex) -> Iterator[str]:
    for name, pattern in _MARKUP.items():
        found = set(pattern.findall(text))
        if found and (foreign := found.difference(pattern.findall(evidence.text))):
            yield f"The draft has {name} left in it: “{min(foreign)}”."


def repetitions(
    sentences: Sequence[str], own: Sequence[str], evidence: EvidenceIndex
) -> Iterator[str]:
    for sentence, count in Counter(sentences).items():
        too_often = count > 4 or (count > 2 and length(sentence) >= MIN_WORDS)
        if too_often and count > evidence.quotations[fingerprint(sentence)]:
            yield f"The draft says “{sentence[:100]}” {count} times."
    for sentence in own:
        if (found := _REPETITION.search(sentence)) and found[0] not in evidence.text:
            yield f"The draft repeats “{found[1].strip()}” over and over."


def citation_faults(task: CheckDraft) -> Iterator[str]:
    known = {task.evidence.id, task.claim and order_citation(task.claim.order.id)}
    for citation in task.draft.citations:
        if citation not in known:
            yield f"The draft cites “{citation}”, but its evidence is “{task.evidence.id}”."


def language_faults(task: CheckDraft, own: Sequence[str]) -> Iterator[str]:
    """Yield a reason if the draft is not in its declared language.

    Quotations are in the evidence's language, so only other drafts need a closer look.
    """
    declared = task.draft.language
    if declared is None or (declared == task.evidence.language and not own):
        return
    actual = language_of(task.draft.text)
    if actual != declared and length(task.draft.text) >= MIN_WORDS:
        yield f"The draft is declared to be in “{declared}”, but is written in “{actual}”."
