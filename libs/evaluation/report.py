"""All that `deskhand eval` says. This is its JSON."""

from collections.abc import Sequence
from typing import Self

from deskhand.autonomy.standing import Standing
from deskhand.contracts.model import Contract
from deskhand.evaluation import measures
from deskhand.evaluation.dataset import Dataset
from deskhand.evaluation.gate import Check, Thresholds
from deskhand.evaluation.rates import Rate
from deskhand.evaluation.run import Procedure, Run
from deskhand.search.gaps import Gaps


class Report(Contract):
    name: str
    cases: int
    procedure: Procedure
    reviews: int
    warnings: Sequence[str]
    intent: measures.Intents
    articles: measures.Recall
    similar: measures.Recall
    right_drafts: Rate | None
    automation: measures.Automation
    """What really happened, from the first case to the last."""
    standing: Standing
    """After the last review."""
    growth: Sequence[measures.Stretch]
    risk_coverage: Sequence[measures.Cut]
    handoffs: dict[str, int]
    latency: measures.Latency
    cost: measures.Spending
    intent_confusions: Sequence[measures.Confusion]
    article_confusions: Sequence[measures.Confusion]
    gaps: Gaps
    checks: Sequence[Check]

    @classmethod
    def of(cls, dataset: Dataset, procedure: Procedure, run: Run, gate: Thresholds) -> Self:
        results = run.results
        return cls(
            name=dataset.name,
            cases=len(results),
            procedure=procedure,
            reviews=run.reviews,
            warnings=[*dataset.warnings(), *run.warnings()],
            intent=measures.Intents.of(results),
            articles=measures.Recall.of(results, "articles"),
            similar=measures.Recall.of(results, "similar"),
            right_drafts=Rate.among(r.right for r in results if r.right is not None),
            automation=measures.Automation.of(results),
            standing=run.standing,
            growth=measures.growth(results),
            risk_coverage=measures.risk_coverage(results),
            handoffs=measures.handoffs(results),
            latency=measures.Latency.of(results),
            cost=measures.Spending.of(results),
            intent_confusions=measures.intent_confusions(results),
            article_confusions=measures.article_confusions(results),
            gaps=run.gaps,
            checks=list(gate.checks(results)),
        )
