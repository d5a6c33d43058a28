"""The figures of a run. Each is null if no case bears on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from deskhand.cli.evaluation.rates import Rate
from deskhand.cli.evaluation.results import CaseResult
from deskhand.contracts.base import Contract

CURVE_POINTS = 100
MAX_SEGMENTS = 20
MIN_SEGMENT_CASES = 20
TOP_CONFUSIONS = 10


class Intents(Contract):
    """How well intents were classified."""

    accuracy: Rate | None
    in_scope_accuracy: Rate | None
    out_of_scope_recall: Rate | None
    """Of the cases with none of the known intents, those that were given none."""
    out_of_scope_precision: Rate | None
    """Of the cases that were given no intent, those that have none."""

    @classmethod
    def of(cls, results: Sequence[CaseResult]) -> Self:
        pairs = [(r.expect.intent, r.intent) for r in results if r.expect.judges("intent")]
        return cls(
            accuracy=Rate.among(wanted == given for wanted, given in pairs),
            in_scope_accuracy=Rate.among(wanted == given for wanted, given in pairs if wanted),
            out_of_scope_recall=Rate.among(not given for wanted, given in pairs if not wanted),
            out_of_scope_precision=Rate.among(not wanted for wanted, given in pairs if not given),
        )


class Recall(Contract):
    """The share of cases with an expected document in the first place, or in the first five.

    Only cases that expect one count.
    """

    recall_at_1: Rate | None
    recall_at_5: Rate | None

    @classmethod
    def of(cls, results: Sequence[CaseResult], field: str) -> Self:
        pairs = [(set(getattr(r.expect, field)), getattr(r, field)) for r in results]
        first, five = (
            Rate.among(not wanted.isdisjoint(found[:places]) for wanted, found in pairs if wanted)
            for places in (1, 5)
        )
        return cls(recall_at_1=first, recall_at_5=five)


class Automation(Contract):
    """The share of cases answered without review, and the error among them."""

    answered_alone: Rate
    error: Rate | None
    """Among what was answered alone."""

    @classmethod
    def of(cls, results: Sequence[CaseResult]) -> Self:
        return cls(
            answered_alone=Rate.counted(sum(r.alone for r in results), len(results)),
            error=Rate.among(not r.right for r in results if r.alone and r.right is not None),
        )


class RunSegment(Automation):
    """Cases that arrived one after another."""

    until: int
    """How many cases had arrived by its end."""


class CutMetrics(Automation):
    """What would have happened if every draft with at least this confidence had been sent."""

    confidence: float


class Confusion(Contract):
    """How often one thing was expected and another given."""

    expected: str | None
    given: str | None
    count: int
    example: str


class Latency(Contract):
    """Seconds from arrival until the ticket rests, with the rest of its wave under way."""

    p50: float
    p95: float

    @classmethod
    def of(cls, results: Sequence[CaseResult]) -> Self:
        p50, p95 = np.percentile([result.seconds for result in results], [50, 95])
        return cls(p50=p50, p95=p95)


class Spending(Contract):
    """What the calls to language models cost."""

    model_calls: int
    tokens: int
    money: float
    money_per_ticket: float

    @classmethod
    def of(cls, results: Sequence[CaseResult]) -> Self:
        money = sum(result.cost.money for result in results)
        return cls(
            model_calls=sum(result.cost.model_calls for result in results),
            tokens=sum(result.cost.tokens for result in results),
            money=money,
            money_per_ticket=money / len(results),
        )


def growth(results: Sequence[CaseResult]) -> list[RunSegment]:
    """Return the automation and error of each segment of the run."""
    parts = min(MAX_SEGMENTS, max(1, len(results) // MIN_SEGMENT_CASES))
    ends = [len(results) * part // parts for part in range(parts + 1)]
    return [
        RunSegment(until=end, **dict(Automation.of(results[start:end])))
        for start, end in pairwise(ends)
    ]


def risk_coverage(results: Sequence[CaseResult]) -> list[CutMetrics]:
    """Return the automation and error at each confidence cut, the strictest first.

    Drafts with one confidence go or stay together.
    """
    judged = [result for result in results if result.right is not None]
    scored = sorted(
        ((r.confidence, not r.right) for r in judged if r.confidence is not None), reverse=True
    )
    cuts: list[CutMetrics] = []
    sent = wrong = shown = 0
    for confidence, tied in groupby(scored, key=lambda pair: pair[0]):
        mistakes = [mistake for _, mistake in tied]
        sent, wrong = sent + len(mistakes), wrong + sum(mistakes)
        if sent - shown >= len(scored) / CURVE_POINTS or sent == len(scored):
            alone, error = Rate.counted(sent, len(judged)), Rate.counted(wrong, sent)
            cuts.append(CutMetrics(confidence=confidence, answered_alone=alone, error=error))
            shown = sent
    return cuts


def handoffs(results: Sequence[CaseResult]) -> dict[str, int]:
    """Count hand-offs by reason, the commonest first."""
    return dict(Counter(str(r.handoff) for r in results if r.handoff).most_common())


def intent_confusions(results: Sequence[CaseResult]) -> list[Confusion]:
    return _top_confusions(
        (r.expect.intent, r.intent, r)
        for r in results
        if r.expect.judges("intent") and r.intent != r.expect.intent
    )


def article_confusions(results: Sequence[CaseResult]) -> list[Confusion]:
    """Return the commonest pairs of first expected article and wrong first result."""
    return _top_confusions(
        (r.expect.articles[0], next(iter(r.articles), None), r)
        for r in results
        if r.expect.articles and set(r.expect.articles).isdisjoint(r.articles[:1])
    )


def _top_confusions(misses: Iterable[tuple[str | None, str | None, CaseResult]]) -> list[Confusion]:
    examples = defaultdict(list)
    for expected, given, result in misses:
        examples[expected, given].append(result.summary)
    commonest = sorted(examples.items(), key=lambda item: -len(item[1]))[:TOP_CONFUSIONS]
    return [
        Confusion(expected=expected, given=given, count=len(texts), example=texts[0])
        for (expected, given), texts in commonest
    ]
