"""Runs all the rules on a draft. No text is ever taken as an instruction: it is only compared."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Passage
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import CheckDraft
from deskhand.infra.settings.compliance import ComplianceSettings
from deskhand.language.promises import says_done
from deskhand.language.sentences import sentences
from deskhand_compliance import business_rules, format_checks, privacy
from deskhand_compliance.clauses import statements
from deskhand_compliance.courtesy import is_courtesy
from deskhand_compliance.evidence import (
    CustomerFactIndex,
    EvidenceIndex,
    evidence_of,
    fingerprint,
    unmarked,
)
from deskhand_compliance.grounding import LONGEST_SENTENCE, Grounding

MAX_REASONS = 20

_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|probably|possibly|presumably|apparently|hopefully|likely|might|seems?"
    r"|may(?= (?:be|not|have|help|work|take|need))|(?:I|we) (?:think|guess|believe|suppose|assume)"
    r"|not (?:sure|certain)|as far as I know|should (?:work|fix|help|be fine)|in theory)\b"
    r"|可能|也许|或许|大概|似乎|好像|估计|应该(?:可以|能|是|会)|不确定|不太清楚|我猜|我觉得|说不定|理论上",
    re.IGNORECASE,
)

# An article may tell what its authors have done, but not what was done for this customer.
_ABOUT_THE_CUSTOMER = re.compile(
    r"^your\b|\b(?:refund|money|order|parcel|payment|password|card)|您|退款|订单", re.IGNORECASE
)


class _DraftAnalysis(NamedTuple):
    """What can be said of a text without knowing whose ticket it answers."""

    faults: tuple[str, ...]
    own: tuple[str, ...]
    """The sentences that are neither quotations nor mere courtesy."""
    quotes: bool


def reasons_against(task: CheckDraft, settings: ComplianceSettings) -> tuple[str, ...]:
    """Return the reasons to reject the draft, or none if it may be sent.

    Each reason is a sentence that a writer can act on.
    """
    if (size := len(task.draft.text)) > settings.max_length:
        return (f"The draft has {size:,} characters, and may have {settings.max_length:,}.",)
    return tuple(dict.fromkeys(islice(_reasons(task, settings), MAX_REASONS)))


def _reasons(task: CheckDraft, settings: ComplianceSettings) -> Iterator[str]:
    evidence, claim, text = evidence_of(task.evidence), task.claim, task.draft.text
    sources = [evidence]
    if claim:
        text = text.replace(claim.statement, "\n", 1)
        sources.append(EvidenceIndex("", None, (Passage(heading=None, text=claim.statement),)))
    if task.customer_facts:
        sources.append(CustomerFactIndex(task.customer_facts))
    required = (phrase for phrases in settings.required_phrases.values() for phrase in phrases)
    for phrase in (*settings.allowed_phrases, *required):
        text = text.replace(phrase, "\n")
    analysis = _cached_analysis(text, evidence)

    yield from business_rules.action_faults(task)
    yield from business_rules.phrase_faults(task, settings)
    if claim:
        quoted = task.evidence.source is Source.ARTICLE
        yield from business_rules.statement_faults(
            claim, task.draft.text, analysis.own if quoted else sentences(text)
        )
    elif not analysis.own and not analysis.quotes:
        yield "The draft has no answer in it."
    if task.evidence.source is Source.HISTORY:
        yield from privacy.leaks(task)
    yield from format_checks.citation_faults(task)
    yield from format_checks.language_faults(task, analysis.own)
    yield from analysis.faults
    if analysis.own:
        yield from _ungrounded(analysis.own, sources, task.inquiry.text, settings)


def _cached_analysis(text: str, evidence: EvidenceIndex) -> _DraftAnalysis:
    """Analyse a draft, or reuse the analysis of an equal one, which is a hundred times as fast.

    Only digests, and analyses with no words in them, are kept: no text outlives an erasure.
    """
    slot = _cache_slot(derive_id(evidence.digest, text))
    analysis = slot[0] if slot else _analyse(text, evidence)
    if not (analysis.faults or analysis.own):
        slot[:] = [analysis]
    return analysis


@lru_cache(maxsize=20_000)
def _cache_slot(digest: str) -> list[_DraftAnalysis]:
    return []


def _analyse(text: str, evidence: EvidenceIndex) -> _DraftAnalysis:
    seen = unmarked(text)
    for opening, closing in ("“”", "《》", '""'):
        seen = seen.replace(f"{opening}{evidence.title}{closing}", "")
    every = sentences(seen)
    prints = {sentence: mark for sentence in every if (mark := fingerprint(sentence))}
    unquoted = [sentence for sentence, mark in prints.items() if mark not in evidence.quotations]
    own = tuple(sentence for sentence in unquoted if not _is_polite(sentence, evidence.url))
    faults = [
        *format_checks.leftover_markup(text, evidence),
        *format_checks.repetitions(every, unquoted, evidence),
    ]
    claims = [*unquoted, *filter(_ABOUT_THE_CUSTOMER.search, prints)] if evidence.title else prints
    if done := says_done("\n".join(claims)):
        faults.append(f"“{done}” says that something was done, which nothing confirms.")
    return _DraftAnalysis(tuple(faults), own, quotes=len(unquoted) < len(prints))


def _is_polite(sentence: str, url: str | None) -> bool:
    parts = statements(sentence) if len(sentence) <= LONGEST_SENTENCE else []
    return bool(parts) and all(is_courtesy(part, url) for part in parts)


def _ungrounded(
    own: Sequence[str], sources: Sequence[EvidenceIndex], inquiry: str, settings: ComplianceSettings
) -> Iterator[str]:
    grounding = Grounding(sources, inquiry, settings)
    hedges = {hedge.casefold() for source in sources for hedge in _HEDGE.findall(source.text)}
    for sentence in own:
        if added := [hedge for hedge in _HEDGE.findall(sentence) if hedge.casefold() not in hedges]:
            yield f"“{sentence[:200]}” hedges with “{added[0]}”, and the evidence does not."
        elif problem := grounding.objection(sentence):
            yield f"“{sentence[:200]}” {problem}."
