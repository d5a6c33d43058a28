"""The report of `deskhand eval`, as its JSON has it."""

from collections.abc import Sequence
from typing import Self

from deskhand.cli.evaluation import metrics
from deskhand.cli.evaluation.dataset import Dataset
from deskhand.cli.evaluation.rates import Rate
from deskhand.cli.evaluation.run import Run, RunOptions
from deskhand.cli.evaluation.thresholds import ThresholdCheck, Thresholds
from deskhand.contracts.base import Contract
from deskhand.features.autonomy.report import AutonomyReport
from deskhand.features.search.gaps import Gaps


class Report(Contract):
    name: str
    cases: int
    procedure: RunOptions
    reviews: int
    warnings: Sequence[str]
    intent: metrics.Intents
    articles: metrics.Recall
    similar: metrics.Recall
    right_drafts: Rate | None
    automation: metrics.Automation
    """What really happened, from the first case to the last."""
    standing: AutonomyReport
    """After the last review."""
    growth: Sequence[metrics.RunSegment]
    risk_coverage: Sequence[metrics.CutMetrics]
    handoffs: dict[str, int]
    latency: metrics.Latency
    cost: metrics.Spending
    intent_confusions: Sequence[metrics.Confusion]
    article_confusions: Sequence[metrics.Confusion]
    gaps: Gaps
    checks: Sequence[ThresholdCheck]

    @classmethod
    def of(cls, dataset: Dataset, procedure: RunOptions, run: Run, thresholds: Thresholds) -> Self:
        results = run.results
        return cls(
            name=dataset.name,
            cases=len(results),
            procedure=procedure,
            reviews=run.reviews,
            warnings=[*dataset.warnings(), *run.warnings()],
            intent=metrics.Intents.of(results),
            articles=metrics.Recall.of(results, "articles"),
            similar=metrics.Recall.of(results, "similar"),
            right_drafts=Rate.among(r.right for r in results if r.right is not None),
            automation=metrics.Automation.of(results),
            standing=run.standing,
            growth=metrics.growth(results),
            risk_coverage=metrics.risk_coverage(results),
            handoffs=metrics.handoffs(results),
            latency=metrics.Latency.of(results),
            cost=metrics.Spending.of(results),
            intent_confusions=metrics.intent_confusions(results),
            article_confusions=metrics.article_confusions(results),
            gaps=run.gaps,
            checks=list(thresholds.checks(results)),
        )
